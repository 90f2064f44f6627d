# frozen_string_literal: true

require_relative "support"

# What the host reads from a class body, and what it refuses.
class DeclarationsTest < HostTest
  def test_fields_open_at_their_defaults_in_declaration_order
    loaded = fine(agent(<<~RUBY))
      stage :greet, :book
      state :phone, visibility: :pii
      state :slots, -> { [1, 2] }
      state(:count) { slots.size }
      state(:twice) { |state| state.count * 2 }
      state(:broken) { phone.size }
    RUBY

    assert_equal(%i[stage phone slots count twice broken], loaded[:state].keys)
    assert_equal(["greet", nil, [1, 2], 2, 4, nil], loaded[:state].values)
    assert_equal(%w[phone], loaded[:agent][:fields].filter_map { _1[:name] if _1[:pii] })
    assert_equal(%w[count twice broken], loaded[:agent][:fields].filter_map { _1[:name] if _1[:derived] })
  end

  COMMENTED = <<~'RUBY'
    # frozen_string_literal: true
    # You are the desk.
    #
    #   Be kind.
    # @see nothing
    # Not this.
    class Desk < Pinecall::Agent
      # Books
      # a slot.
      tool confirm: <<~TEXT
        # Not a comment
      TEXT
      def book = nil

      # Has a long gate.
      tool when: (lambda do
        true
      end)
      def gated = nil

      # Not this.
      tool doc: "Said outright."
      def plain = nil
    end
  RUBY

  def test_comments_become_descriptions
    write("agent.rb", COMMENTED)
    described = fine(load_agent)[:agent]

    assert_equal "You are the desk. Be kind.", described[:doc]
    assert_equal(["Books a slot.", "Has a long gate.", "Said outright."], described[:tools].map { _1[:description] })
    assert_equal([[13, true, false], [19, false, true], [23, false, false]],
                 described[:tools].map { _1.values_at(:line, :confirm, :when) })
  end

  def test_keywords_and_params_make_the_schema
    described = fine(agent(<<~RUBY))[:agent][:tools].first
      tool doc: "Books.", pii: [:who], preview: 2,
           params: { n: Integer, x: Float, ok: TrueClass, list: [Integer], map: Hash, raw: { enum: [:a] } }
      def book(who:, n:, x: 1, ok: true, list: [], map: {}, raw: nil) = nil
    RUBY
    properties = { who: { type: "string" }, n: { type: "integer" }, x: { type: "number" }, ok: { type: "boolean" },
                   list: { type: "array", items: { type: "integer" } }, map: { type: "object" }, raw: { enum: ["a"] } }

    assert_equal({ type: "object", properties:, required: %w[who n], additionalProperties: false }, described[:schema])
    assert_equal [["who"], 2], described.values_at(:pii, :preview)
  end

  def test_a_class_inherits_fields_tools_hooks_and_the_view
    write("../lib/views/base.erb", "From the parent: <%= a %>")
    write("../lib/base.rb", <<~RUBY)
      # The parent's words.
      class Base < Pinecall::Agent
        state :a, 1
        accepts :paid, from: [:app]
        tool doc: "Old."
        def old = nil
        def on_end(call) = nil
      end
    RUBY
    write("agent.rb", %(require_relative "../lib/base"\nclass Desk < Base\ntool doc: "New."\ndef young = nil\nend))
    described = fine(load_agent)[:agent]

    assert_equal ["Desk", "The parent's words.", ["end"], ["paid"]], described.values_at(:name, :doc, :hooks, :events)
    assert_equal %w[young old], open_tools
    assert_equal "From the parent: 1", text
  end

  def test_knowledge_is_a_path_or_a_text
    assert_equal path("page.md"), agent('knowledge "page.md"').dig(:agent, :knowledge, :path)
    assert_equal({ path: nil, text: "Open daily." }, agent('knowledge text: "Open daily."').dig(:agent, :knowledge))
  end

  def test_channel_rules_are_sent_as_declared
    agent("channel_rules false")
    assert_same false, ask("render")[:channel_rules]

    agent('channel_rules chat: "Use Markdown."')
    assert_equal({ chat: "Use Markdown." }, ask("render")[:channel_rules])
  end

  def test_unknown_api_is_a_notice_and_known_settings_are_silent
    notices = fine(agent(<<~RUBY))[:notices]
      voice "vendor", "id"
      staet :x
      judges Pinecall.own_judge("polite").strictly
      class Side < Pinecall::Panel; title "x"; end
    RUBY

    assert_equal(["unknown-api"].product([3, 4, 5]), notices.map { _1.values_at(:rule, :line) })
    assert_includes notices.first[:hint], "`state`"
  end

  REFUSALS = {
    "tool\ndef a = nil" => ["no description", 3],
    "# Far away.\n\ntool\ndef a = nil" => ["no description", 5],
    "tool doc: 'x'\ndef a? = nil" => ["needs a name", 3],
    "tool doc: 'x'\ndef a(b) = nil" => ["keyword parameters only", 3],
    "tool doc: 'x'\ndef a(say:) = nil" => ["named `say`", 3],
    "tool doc: 'x', pii: [:c]\ndef a(b:) = nil" => ["no parameter `c`", 2],
    "tool doc: 'x', stage: :b\ndef a = nil" => ["declares no `stage`", 2],
    "stage :a\ntool doc: 'x', stage: :b\ndef a = nil" => ["undeclared stage `b`", 3],
    "tool doc: 'x', when: true\ndef a = nil" => ["needs a lambda", 2],
    "tool stag: :a" => ["no option `stag`", 2],
    "tool doc: 'x'" => ["none follows", 2],
    "state :a\nstate :a" => ["declared twice", 3],
    "state :a, pii: true, visibility: :public" => ["cannot be `pii`", 2]
  }.freeze

  def test_a_bad_declaration_is_refused_at_its_line
    REFUSALS.each { |body, (message, line)| assert_fault agent(body), message, at: "agent.rb:#{line}" }
  end

  def test_a_file_with_no_agent_is_refused
    write("agent.rb", "class Desk; end")
    assert_fault load_agent, "Pinecall::Agent", at: "agent.rb"
  end

  def test_only_the_agents_layout_fixes_the_slug
    fine(agent('slug "other"'))
    self.folder = File.join(root, "agents/desk")
    assert_fault agent('slug "other"'), "not the folder's name", at: "agent.rb:2"
  end
end
