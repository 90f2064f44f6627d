# frozen_string_literal: true

module Cutline
  # What one class body declared. A Blueprint joins it with what the class inherits.
  class Declarations
    Field = Struct.new(:name, :default, :derive, :pii)
    Setting = Struct.new(:value, :place)

    FIELD_OPTIONS = %i[visibility pii].freeze

    @all = {}.compare_by_identity

    class << self
      def of(agent_class) = @all[agent_class] ||= new(agent_class, Place.of_caller&.on_code)
      def all = @all.values
      def closed? = @closed

      def close
        @closed = true
        all.each(&:check_no_tool_waits)
      end
    end

    attr_reader :agent_class, :place, :fields, :stages, :tools, :events, :settings

    def initialize(agent_class, place)
      @agent_class = agent_class
      @place = place
      @fields = {}
      @tools = {}
      @events = []
      @settings = {}
      # Accessors go in a module, so that the class can wrap one and call `super`.
      agent_class.include(@accessors = Module.new)
    end

    def name = agent_class.name.to_s.split("::").last || "Agent"
    def doc = settings[:doc]&.value || (place && Outline.of(place.file).comment_above(place.line))

    # Sets it if there is a value, and reads it either way.
    def setting(name, value)
      settings[name] = Setting.new(value, Place.of_caller) unless value.nil?
      settings[name]&.value
    end

    def add_stages(names)
      Cutline.refuse("`stage` needs at least one name") if names.empty?
      add_field(:stage, names.first, {}, nil)
      @stages = names
    end

    def add_field(name, default, options, derive)
      name = name.to_sym
      check_no_tool_waits
      Cutline.refuse("the field `#{name}` is declared twice") if fields.key?(name)
      fields[name] = Field.new(name, default, derive, pii?(options))
      @accessors.define_method(name) { @__cutline.read(name) }
      @accessors.define_method("#{name}=") { |value| @__cutline.write(name, value) } unless derive
    end

    def expect_tool(options)
      check_no_tool_waits
      Declarations.check_options("tool", options, Tool::OPTIONS)
      @waiting = Setting.new(options, Place.of_caller)
    end

    def method_defined(name)
      mark = @waiting or return
      @waiting = nil
      tools[name.to_s] = Tool.new(agent_class.instance_method(name), mark.value, mark.place)
    end

    def check_no_tool_waits
      Cutline.refuse("`tool` marks the next `def`, and none follows it", @waiting.place) if @waiting
    end

    def self.check_options(macro, options, known)
      unknown = (options.keys - known).first
      Cutline.refuse("`#{macro}` has no option `#{unknown}`", nil, Text.nearest(unknown, known)) if unknown
    end

    private

    def pii?(options)
      Declarations.check_options("state", options, FIELD_OPTIONS)
      visibility = options[:visibility]&.to_s
      if options[:pii] && visibility && visibility != "pii"
        Cutline.refuse("a field cannot be `pii` and have the visibility `#{visibility}`")
      end
      options[:pii] || visibility == "pii" ? true : false
    end
  end
end
