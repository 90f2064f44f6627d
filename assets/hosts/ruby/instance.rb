# frozen_string_literal: true

module Cutline
  # One agent in one call: runs its hooks and tools, and renders it.
  class Instance
    attr_reader :blueprint, :template, :store, :call, :field_types

    def initialize(blueprint, template, call)
      @blueprint = blueprint
      @template = template
      @call = call
      @events = 0
      @agent = blueprint.agent_class.allocate
      @store = Store.attach(@agent, blueprint, call)
      @agent.__send__(:initialize)
      store.seal
      @opening_values = store.values.dup
      @field_types = FieldTypes.new(blueprint, template, @opening_values)
    end

    def tool(name) = blueprint.tools.fetch(name)
    def run_tool(name, args) = store.writing { tool(name).run(@agent, args) }

    # A hook gets as many of its arguments as it has parameters for.
    def run_hook(request)
      hook = blueprint.agent_class.instance_method("on_#{request['name']}").bind(@agent)
      args = hook_arguments(request, hook)
      positional = hook.parameters.count { |kind, _| %i[req opt].include?(kind) }
      store.writing { hook.call(*(hook.parameters.assoc(:rest) ? args : args.first(positional))) }
    end

    def set(fields, typed: false)
      check_stage(fields["stage"]) if fields.key?("stage") && blueprint.stages
      store.writing do
        fields.each do |name, value|
          value = field_types.build(name.to_sym, value) if typed
          kind = @opening_values[name.to_sym].is_a?(Hash) ? JsonHash : Record
          store.write(name.to_sym, kind.from_json(value))
        end
      end
    end

    def suppose(request)
      @call = store.call = Pinecall::Call.new(request["call"])
      call.page_claim = request["claimed"]
      call.memory.recall(request["facts"])
      store.values.replace(@opening_values)
      set(request["fields"], typed: request["typed"])
    end

    def outcome
      { state: store.to_json_values, snapshot: Snapshot.take(store) }
    end

    def stage = blueprint.fields.key?(:stage) ? Text.utf8(store.read(:stage).to_s) : ""
    def gate_agrees?(name, reading) = tool(name).gate_agrees?(Scope.of(store, reading), reading)
    def view = template ? template.render(Scope.of(store, Reading.of(store))) : { text: "", pieces: [] }

    def as_if_on(channel, medium)
      actual = [call.channel, call.medium]
      call.channel = channel || call.channel
      call.medium = medium || call.medium
      yield
    ensure
      call.channel, call.medium = actual
    end

    private

    def hook_arguments(request, hook)
      case request["name"]
      when "memory" then [[recall_operation(request)], call]
      when "event"
        about = hook.parameters.dig(2, 1).to_s.end_with?("call") ? call : Record[source: "app", seq: @events += 1]
        [request["event"], JsonHash.from_json(request["data"] || {}), about, call]
      else [call]
      end
    end

    def recall_operation(request)
      facts = request["facts"].map { |text| Record[text:, category: nil, source: "simulated"] }
      Record[op: "recall", contact: call.contact, query: request["query"], facts:, took_ms: 0]
    end

    def check_stage(stage)
      return if blueprint.stages.include?(stage.to_s.to_sym)

      raise Pinecall::Error.new("the agent has no stage `#{stage}`").at(nil, Text.nearest(stage, blueprint.stages))
    end
  end
end
