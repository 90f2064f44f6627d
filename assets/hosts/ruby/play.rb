# frozen_string_literal: true

module Cutline
  # Answers the requests of one play, in the forked child.
  class Play
    OPS = %w[load turn recall search channel claim wait hook tool set restore render gates types suppose].freeze
    WITH_OUTCOME = %w[hook tool set].freeze
    # After a timeout there is a second left in which to answer, and the state may need two tries.
    GRACE = 0.3

    def self.serve(socket)
      play = new
      while (line = socket.gets)
        answer = play.answer(JSON.parse(line, max_nesting: false))
        socket.write("#{JSON.generate(answer, max_nesting: false)}\n")
      end
    end

    def initialize
      @watchdog = Watchdog.new
      @timeout = GRACE
    end

    def answer(request)
      op = request["op"]
      @answer = {}
      @fallback = nil
      @timeout = request["timeout"] if %w[load suppose].include?(op)
      guarded(@timeout, in_tool: op == "tool") { perform(op, request) }
      finish_outcome if @instance && WITH_OUTCOME.include?(op)
      @answer.merge(Journal.drain)
    end

    private

    def call = @instance.call

    def perform(name, request)
      Cutline.refuse("the host has no request `#{name}`") unless OPS.include?(name)
      Cutline.refuse("no agent is loaded") unless @instance || name == "load"
      send("on_#{name}", request)
      @answer.merge!(@instance.outcome) if WITH_OUTCOME.include?(name)
    end

    # Whatever the agent's code does short of ending the process, `exit` included, becomes the answer's fault.
    def guarded(seconds, in_tool: false, &code)
      @watchdog.within(seconds, &code)
    rescue Exception => e # rubocop:disable Lint/RescueException
      @answer[:error] ||= Fault.new(e, fallback: @fallback, in_tool:).to_h
    end

    # The state goes with a fault too. If a derived field is what hangs, it goes without those.
    def finish_outcome
      store = @instance.store
      guarded(GRACE) { @answer.merge!(@instance.outcome) } unless @answer[:state]
      guarded(GRACE) { @answer[:state] = store.to_json_values(derived: false) } unless @answer[:state]
      @answer[:assigned] = store.take_assigned
    end

    def on_load(request)
      file, root, slug = request.values_at("file", "root", "slug")
      @fallback = Place.new(file)
      Sources.earlier_texts = request["earlier_texts"]
      Sources.watching_data(root) do
        blueprint = Clock.later(request["later"]) { Blueprint.load(file) }
        @fallback = blueprint.place
        template = ViewFinder.new(blueprint, file, slug).find
        agent = Plain.of(blueprint.describe(root).merge(template&.describe || {}))
        @instance = Instance.new(blueprint, template, Pinecall::Call.new(request["call"]))
        @answer.merge!(state: @instance.store.to_json_values, agent:)
      end
    end

    def on_turn(request)
      who, text = request.values_at("who", "text")
      call.turns << Record[who:, text:, speech_id: nil, interrupted: false, at: Time.now.to_f]
    end

    def on_recall(request) = call.memory.recall(request["facts"])
    def on_search(request) = call.knowledge.chunks = request["chunks"]
    def on_claim(request) = call.page_claim = request["code"]
    def on_hook(request) = @instance.run_hook(request)
    def on_set(request) = @instance.set(request["fields"], typed: request["typed"])
    def on_types(_request) = @answer[:types] = @instance.field_types.schemas
    def on_suppose(request) = @instance.suppose(request)

    # Ruby agents keep the real clock.
    def on_wait(_request) = nil

    def on_channel(request)
      call.channel, call.medium = request.values_at("channel", "medium")
    end

    def on_tool(request)
      @fallback = @instance.tool(request["name"]).place
      @answer[:result] = Plain.of(@instance.run_tool(request["name"], request["args"] || {}))
    end

    def on_restore(request)
      Snapshot.restore(@instance.store, request["snapshot"], request["fields"])
      @answer[:state] = @instance.store.to_json_values
    end

    def on_render(request)
      @fallback = @instance.template&.place
      @instance.as_if_on(request["channel"], request["medium"]) { Clock.later(request["later"]) { render } }
    end

    def render
      @answer[:stage] = @instance.stage
      @answer[:channel_rules] = @instance.blueprint.channel_rules
      @answer[:blocks] = { view: @instance.view }
    end

    def on_gates(request)
      verdicts = @answer[:gates] = {}
      reading = Reading.of(@instance.store)
      request["tools"].each do |name|
        verdicts[name] = @instance.gate_agrees?(name, reading)
      rescue Exception => e # rubocop:disable Lint/RescueException
        verdicts[name] = Fault.new(e, fallback: @instance.tool(name).place).to_h
        break if verdicts[name][:kind].to_s == "timeout"
      end
    end
  end
end
