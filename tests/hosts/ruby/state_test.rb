# frozen_string_literal: true

require_relative "support"

# Tools, hooks and gates, and the state that they leave.
class StateTest < HostTest
  def test_a_tool_reports_what_it_assigned_said_and_returned
    agent(<<~RUBY)
      state :name
      state :same, 1
      state :list, []
      tool doc: "Runs."
      def run(who:)
        self.name, self.same = who[:first_name], 1
        list << 1
        say "One moment."
        log :seen, n: 1
        collapse "So far so good."
        { at: Date.new(2026, 3, 3), tags: Set[:a] }
      end
    RUBY
    ran = fine(tool("run", who: { first_name: "Ana" }))

    assert_equal [{ name: "Ana", same: 1, list: [1] }, ["name"]], ran.values_at(:state, :assigned)
    assert_equal [{ at: "2026-03-03", tags: ["a"] }, "So far so good."], ran.values_at(:result, :collapse)
    assert_equal ["say: One moment.", 'log: seen {"n":1}'], ran[:log]
    assert_equal [[], nil], set(same: 1).values_at(:assigned, :collapse)
  end

  def test_a_tool_is_open_when_its_stage_and_its_gate_agree
    agent(<<~RUBY)
      stage :a, :b
      state :n, 0
      tool doc: "x", stage: :b, when: -> { n > 0 }
      def inside = nil
      tool doc: "x", when: ->(state) { state.n > 0 }
      def given = nil
    RUBY

    assert_empty open_tools
    set(n: 1)
    assert_equal %w[given], open_tools
    set(stage: "b")
    assert_equal %w[inside given], open_tools
    assert_match "no stage `c`", set(stage: "c").dig(:error, :message)
  end

  def test_hooks_get_the_call_and_their_data
    described = agent(<<~RUBY, from: "+15550100", contact_id: "c1", metadata: { plan: "gold" })[:agent]
      state :seen
      def on_call(call) = self.seen = [call.from, call.contact, call.metadata[:plan], call.today]
      def on_memory(ops, call) = self.seen = [ops.first.query, ops.first.facts.first.text, call.channel]
      def on_event(name, data, meta) = self.seen = [name, data[:sum], meta[:source]]
      private def on_end = self.seen = call.last_turn.text
    RUBY
    seen = ->(**hook) { fine(ask("hook", **hook)).dig(:state, :seen) }
    ask("turn", who: "user", text: "Bye")

    assert_equal %w[call memory event end], described[:hooks]
    assert_equal %w[+15550100 c1 gold 2026-03-03], seen.call(name: "call")
    assert_equal %w[q fact phone], seen.call(name: "memory", facts: ["fact"], query: "q")
    assert_equal ["paid", 5, "app"], seen.call(name: "event", event: "paid", data: { sum: 5 })
    assert_equal "Bye", seen.call(name: "end")
  end

  def test_call_verbs_and_searches_answer_at_once
    agent(<<~RUBY, channel: "web", medium: "text")
      tool doc: "x"
      def run
        call.participant("guest").mute
        call.hangup
        [knowledge.search("hours", k: 1).map(&:text), call.transfer("+15550101").ok, call.attention("help").ok]
      end
    RUBY
    ask("search", chunks: [{ path: "a", heading: "", text: "one" }, { path: "b", heading: "", text: "two" }])
    ran = fine(tool("run"))

    assert_equal [["one"], false, true], ran[:result]
    assert_equal ["mute: guest", "hangup", "search: hours", "transfer: +15550101", "attention: help"], ran[:log]
  end

  TYPED = <<~RUBY
    Slot = RUBY_VERSION < "3.2" ? Struct.new(:day) : Data.define(:day)
    class Note; attr_accessor :text; end
    state :kind
    state :slot
    state :note
    state :odd
    state(:secret) { @secret }
    tool doc: "x"
    def run
      self.kind, self.slot, self.note, self.odd = :urgent, Slot.new(Date.new(2026, 3, 3)), Note.new, { a: 1, f: -> {} }
      note.text = @secret = "kept"
    end
  RUBY

  def test_a_snapshot_keeps_types_in_another_process
    agent(TYPED, view: "<%= kind.inspect %> <%= slot.day.monday? %> <%= note.class %> <%= odd.a %> <%= secret %>")
    ran = fine(tool("run"))
    assert_equal({ kind: "urgent", slot: { day: "2026-03-03" }, note: { text: "kept" } }, ran[:state].first(3).to_h)

    load_agent
    assert_equal ran[:state][:note], ask("restore", fields: ran[:state], snapshot: ran[:snapshot])[:state][:note]
    assert_equal ":urgent false Desk::Note 1 kept", text
  end

  def test_restore_uses_the_fields_when_the_snapshot_no_longer_loads
    agent(TYPED)
    ran = tool("run")
    agent("stage :a, :b\nstate :slot", view: "<%= stage.inspect %> <%= slot.day %>")
    ask("restore", fields: ran[:state].merge(stage: "b"), snapshot: ran[:snapshot])

    assert_equal ":b 2026-03-03", text
  end

  AWKWARD = {
    "[0.0 / 0, 1 / 0.0, 10**400 > 0, 2**70]" => [nil, nil, true, (2**70).to_s],
    "[].tap { _1 << _1 }" => ["[circular]"],
    '{ "\xFF" => "caf\xC3\xA9\xFF".b, 1 => "é".encode("UTF-16LE") }' => { "\uFFFD": "café\uFFFD", "1": "é" },
    "[BasicObject.new, (1..)]" => ["[unreadable]", "1.."]
  }.freeze

  def test_awkward_values_still_make_an_answer
    AWKWARD.each do |code, plain|
      agent("state :a\ntool doc: 'x'\ndef run = self.a = #{code}")
      ran = fine(tool("run"))
      assert_equal [plain, plain], [ran[:result], ran[:state][:a]]
    end
  end

  def test_deep_nesting_is_cut_short_of_the_readers_limit
    agent("state :a\ntool doc: 'x'\ndef run = self.a = 50_000.times.reduce([]) { |inner, _| [inner] }")
    assert_equal ["[too deep]"], fine(tool("run"))[:result].flatten
  end
end
