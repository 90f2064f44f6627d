# frozen_string_literal: true

require_relative "support"

# Every failure names the user's own file and line.
class FaultsTest < HostTest
  def test_a_syntax_error_in_a_required_file
    write("helper.rb", "a = 1\nb = )\n")
    loaded = agent('require_relative "helper"')

    assert_fault loaded, "syntax error", at: "helper.rb:2"
    assert_equal [path("agent.rb"), path("helper.rb")], loaded[:files]
  end

  def test_syntax_errors_in_a_view
    assert_fault agent(view: "<%# one\ntwo %>\n<%= 1 + ) %>\nfour\n"), "syntax error", at: "views/desk.erb:3"
    assert_fault agent(view: "one\n<% end %>\nthree\n"), "syntax error", at: "views/desk.erb:2"
    assert_includes agent(view: "<% if true %>\n").dig(:error, :hint), "<% end %>"
  end

  def test_a_misspelt_name_hints_at_the_nearest_and_the_gates_still_answer
    agent("state :patient\ntool doc: 'x'\ndef run = nil", view: "one\n<%= pateint %>")
    rendered = ask("render")

    assert_includes assert_fault(rendered, "`pateint`", at: "views/desk.erb:2")[:hint], "`patient`"
    assert_equal ["run"], open_tools
  end

  def test_a_misspelt_key_hints_at_the_nearest
    agent("state :patient, { name: 'Ana', phone: '1' }", view: "<%= patient.nmae %>")
    assert_includes assert_fault(ask("render"), "nmae", at: "views/desk.erb:1")[:hint], "`name`"
  end

  def test_agent_methods_are_out_of_a_views_scope
    agent("def helper = 1", view: "<%= helper %>")
    assert_includes ask("render").dig(:error, :hint), "state(:helper)"
  end

  def test_a_failing_gate_spares_the_others
    agent("tool doc: 'x', when: -> { nope }\ndef a = nil\ntool doc: 'x', when: -> { 0 }\ndef b = nil")
    verdicts = gates("a", "b")

    assert_fault({ error: verdicts[:a] }, "`nope`", at: "agent.rb:2")
    assert_same true, verdicts[:b]
  end

  FAILURES = {
    "raise Pinecall::ToolFailed, 'Full.'" => ["meant", /\AFull\.\z/],
    "raise ArgumentError, 'No such day.'" => ["meant", /\ANo such day\.\z/],
    "nil.name" => %w[broken NoMethodError],
    "{}.fetch(:a)" => %w[broken KeyError],
    "1 + nil" => %w[broken TypeError],
    "[].first(1, 2)" => ["broken", "wrong number"],
    "self.class.typo" => %w[broken typo],
    "exit 3" => ["broken", "`exit` with status 3"],
    "again = -> { again.call }; again.call" => ["broken", "endless recursion"]
  }.freeze

  def test_a_tool_fails_on_purpose_or_is_broken_and_its_state_is_sent
    FAILURES.each do |code, (kind, message)|
      agent("state :a\ntool doc: 'x'\ndef run\nself.a = 1\n#{code}\nend")
      ran = tool("run")

      assert_fault ran, message, at: "agent.rb:6", kind: kind
      assert_equal [{ a: 1 }, ["a"]], ran.values_at(:state, :assigned)
    end
  end

  def test_an_unknown_argument_is_the_models_mistake
    agent("tool doc: 'x'\ndef run = nil")
    assert_fault tool("run", extra: 1), "`extra`", at: "agent.rb:3", kind: "meant"
  end

  def test_a_write_outside_a_tool_or_hook_is_refused
    agent("state :a\nstate(:b) { self.a = 1 }", view: "<%= b %>")
    assert_fault ask("render"), "outside a tool", at: "agent.rb:3"
  end

  def test_endless_loops_are_stopped_and_the_play_goes_on
    agent("tool doc: 'x'\ndef run\nloop { 1 / 0 rescue nil }\nend", view: "one\n<% loop {} %>", timeout: 2)

    assert_fault tool("run"), "limit of 2 s", at: "agent.rb:4", kind: "timeout"
    assert_fault ask("render"), "limit of 2 s", at: "views/desk.erb:2", kind: "timeout"
  end

  def test_an_endless_derived_field_leaves_the_other_fields
    agent("state :a\nstate(:b) { loop {} if a }", timeout: 2)
    changed = set(a: 1)

    assert_fault changed, "limit", at: "agent.rb:3", kind: "timeout"
    assert_equal({ a: 1, b: nil }, changed[:state])
  end

  def test_a_view_that_prints_without_end_meets_the_block_limit
    agent(view: "one\n<% loop do %><%= 'x' * 1000 %><% end %>")
    assert_fault ask("render"), "4 MB", at: "views/desk.erb:2"
  end

  def test_a_missing_gem_says_what_to_install
    assert_fault agent('require "no_such_gem/client"'), "`gem install no_such_gem`", at: "agent.rb:2"
  end

  def test_missing_files_are_named_and_watched
    loaded = agent('require_relative "later"')
    assert_fault loaded, path("later.rb"), at: "agent.rb:2"
    assert_includes loaded[:files], path("later.rb")

    loaded = agent('view "gone.erb"')
    assert_fault loaded, path("gone.erb"), at: "agent.rb:2"
    assert_equal [path("gone.erb")], loaded[:views]
  end
end
