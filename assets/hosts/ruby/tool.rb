# frozen_string_literal: true

module Cutline
  # A method that the model may call: its description, its schema and its gate.
  class Tool
    OPTIONS = %i[stage when doc params confirm announce preview pii timeout quiet delayed delayed_after failed
                 shows].freeze
    TYPES = { Integer => "integer", Float => "number", Numeric => "number", TrueClass => "boolean",
              FalseClass => "boolean", Array => "array", Hash => "object" }.freeze

    attr_reader :name, :place

    def initialize(method, options, mark)
      @name = method.name.to_s
      @options = options
      @mark = mark
      file, line = method.source_location
      @place = Sources.own?(file) ? Place.new(Text.utf8(file), line) : mark
      @parameters = method.parameters
      @stages = Array(options[:stage]).map(&:to_sym)
      check_signature
      check_options
    end

    def describe
      { name:, description:, schema:, stages: @stages, when: given?(:when), confirm: given?(:confirm),
        preview: @options[:preview], pii: names_in(:pii), **place.to_h }
    end

    def check_stages(blueprint)
      return if @stages.empty?

      refuse("has a `stage:`, and the class declares no `stage`", @mark) unless blueprint.fields.key?(:stage)
      unknown = blueprint.stages && (@stages - blueprint.stages).first
      refuse("names the undeclared stage `#{unknown}`", @mark, Text.nearest(unknown, blueprint.stages)) if unknown
    end

    def gate_agrees?(scope, reading)
      gate = @options[:when].to_proc
      verdict = gate.arity.zero? ? scope.instance_exec(&gate) : gate.call(reading)
      verdict ? true : false
    end

    def run(agent, args)
      args = JsonHash.from_json(args).to_a.to_h
      unknown = (args.keys - keywords).first unless @parameters.assoc(:keyrest)
      raise Pinecall::ToolFailed.new("#{name} has no argument `#{unknown}`").at(place) if unknown

      agent.__send__(name, **args)
    end

    private

    def keywords(kinds = %i[key keyreq]) = @parameters.filter_map { |kind, name| name if kinds.include?(kind) }
    def given?(option) = @options[option] ? true : false
    def names_in(option) = Array(@options[option]).map { |name, _| name.to_s }

    # The second try is for a `tool` call whose own lines stop the climb, as a `do … end` gate does.
    def description
      text = @options[:doc] || [place, @mark].compact.filter_map { Outline.of(_1.file).comment_above(_1.line) }.first
      return text.to_s.strip unless text.to_s.strip.empty?

      refuse("has no description", place, "write a comment above `tool`, or pass `doc:`")
    end

    def schema
      types = @options[:params].to_h.transform_keys(&:to_sym)
      { type: "object", properties: keywords.to_h { |name| [name, schema_of(types[name])] },
        required: keywords(%i[keyreq]), additionalProperties: false }
    end

    def schema_of(type)
      case type
      when Hash then type
      when Array then { type: "array", items: schema_of(type.first) }
      else { type: TYPES.fetch(type, "string") }
      end
    end

    def check_signature
      refuse("needs a name of letters, digits and underscores") unless name.match?(/\A[A-Za-z][A-Za-z0-9_]*\z/)
      refuse("cannot have a parameter named `say`, which the gateway keeps for itself") if keywords.include?(:say)
      _, positional = @parameters.find { |kind, _| %i[req opt rest].include?(kind) }&.values_at(0, -1)
      refuse("takes keyword parameters only", place, "write `#{positional}:`") if positional
    end

    def check_options
      check_type(:params, "a Hash of names to types") { _1.is_a?(Hash) }
      check_type(:when, "a lambda") { _1.is_a?(Proc) || _1.is_a?(Symbol) }
      check_type(:preview, "a count") { _1.is_a?(Integer) && _1.between?(0, 2**32) }
      %i[pii params].each do |option|
        unknown = (names_in(option) - keywords.map(&:to_s)).first or next
        refuse("has no parameter `#{unknown}`, which its `#{option}:` names", @mark, Text.nearest(unknown, keywords))
      end
    end

    def check_type(option, wanted)
      refuse("needs #{wanted} for `#{option}:`", @mark) unless @options[option].nil? || yield(@options[option])
    end

    def refuse(complaint, at = place, hint = nil) = Cutline.refuse("the tool `#{name}` #{complaint}", at, hint)
  end
end
