# frozen_string_literal: true

require "erb"
require_relative "support"

# Rendering, and the map from text back to template lines.
class ViewTest < HostTest
  def test_json_state_reads_as_ruby_state
    agent("stage :greet, :book\nstate :patient", view: <<~ERB)
      <%= stage == :book %> <%= patient.name %> <%= patient[:name] %> <%= patient.zip %> <%= patient.count %>
      <%= patient.visits.first.when %> <%= patient.count { true } %> <%= patient.class %>
    ERB
    set(stage: "book", patient: { name: "Ana", zip: "0150", count: 9, class: "A", visits: [{ when: "noon" }] })

    assert_equal "true Ana Ana 0150 9\nnoon 5 A", text
  end

  def test_the_call_and_the_helpers_are_in_scope
    agent("state :format, [' a ', :b]", view: <<~ERB, from: "+15550100", resumed: true)
      <%= call.values_at(:channel, :medium, :from, :today, :claimed).join(" ") %> <%= resumed %>
      <%= each_line(format) %>
      <%= state.format.size %> <%= state[:format].size %> <%= state.fetch(:no, 0) %> <%= state.key?(:format) %>
    ERB
    ask("claim", code: "4821")

    assert_equal "phone  +15550100  4821 true\na\nb\n2 2 0 true", text
  end

  def test_remembers_keeps_the_latest_recall_and_ignores_case_and_unicode_form
    agent(view: '<%= ["médico", "STRASSE", "cat", " "].map { remembers?(_1) }.join(" ") %>')
    assert_equal "false false false false", text

    ask("recall", facts: ["Su ME\u0301DICO es Vidal"])
    assert_equal "true false false false", text
    ask("recall", facts: ["Lives on Hauptstraße"])
    assert_equal "false true false false", text
  end

  def test_a_hash_has_no_reader_for_its_keys
    agent("state :guest, { name: 'Ana' }", view: "<%= guest.name %>")
    [{}, { guest: { name: "Bea" } }].each do |fields|
      set(**fields)
      fault = assert_fault(ask("render"), "name", at: "views/desk.erb:1")
      assert_includes fault[:hint], "[:name]"
      refute_match(/Ana|Bea/, fault[:message])
    end
  end

  def test_a_carriage_return_alone_ends_a_line
    agent(view: "one\r<% if false -%>\rnever\r<% end -%>\rtwo\r")
    assert_equal "one\ntwo", text
  end

  def test_the_text_is_tidied
    agent(view: "\n\n  one  \n \n\t\n\n  two\n\n")
    assert_equal "one\n\n  two", text
  end

  TRICKY = <<~ERB
    <%# a comment
        of two lines %>
    één <%% two %%> <%= "é" -%>
    three
      <%- [1, 2].each do |n|
            next if n > 2 -%>
    item <%= n +
      1 %> done
      <%- end -%>
    <% if false %>never<% end %>
    <% case 1 when 1 %>last<% end %>
  ERB

  def test_pieces_join_to_what_erb_itself_prints
    agent(view: TRICKY)
    assert_equal ERB.new(TRICKY, trim_mode: "-").result, view[:pieces].map { _1[:text] }.join
  end

  def test_pieces_and_view_lines_carry_template_lines
    described = agent(view: TRICKY)[:agent]
    lines = view[:pieces].to_h { [_1[:text].strip, _1[:line]] }

    assert_equal [3, 4, 7, 7, 8, 11], lines.values_at("é", "three", "item", "2", "done", "last")
    assert_equal([3, 4, 7, 8, 10, 11], described[:view_lines].map { _1[:line] })
    assert_equal [path("views/desk.erb")], view[:pieces].map { _1[:file] }.uniq
  end

  def test_values_that_are_no_text_are_marked
    agent("state :a, { b: nil }", view: <<~ERB)
      <%= a[:c] %><%= a[:b] %><%= "x" if a[:b] %><%= a %><%= [1] %><%= Object.new %><%= 0.0 / 0 %><%= each_line([a]) %>
      <%= 1.5 %><%= :word %>
    ERB

    assert_equal(%w[nothing nothing dump dump dump dump dump value value], view[:pieces].filter_map { _1[:kind] })
  end

  def test_an_inline_template_maps_to_the_agent_file
    described = agent("state :a, 1\nview template: <<~ERB\n  One\n  <%= a %>\nERB", view: nil)[:agent]

    assert_equal({ file: path("agent.rb"), first: 4, last: 5 }, described[:inline_view])
    assert_equal([["One\n", 4], ["1", 5], ["\n", 5]], view[:pieces].map { _1.values_at(:text, :line) })
  end

  def test_a_template_in_a_plain_string_stays_on_its_line
    agent('view template: "One\n\n<%= nope %>"', view: nil)
    assert_fault ask("render"), "`nope`", at: "agent.rb:2"
  end

  def test_a_declared_view_is_relative_to_the_class
    write("other/front.erb", "Front")
    assert_equal [path("other/front.erb")], agent('view "other/front.erb"')[:views]
    assert_equal "Front", text
  end

  def test_the_oldest_layout_names_the_view_in_kebab_case
    write("agent.rb", "class ClinicaNorte < Pinecall::Agent; end")
    write("views/clinica-norte.erb", "Hola")
    load_agent
    assert_equal "Hola", text
  end

  def test_no_view_is_empty_and_says_where_one_would_be
    loaded = fine(agent(view: nil))

    assert_equal [path("views/desk.erb")], loaded[:views]
    assert_equal "no-view", loaded.dig(:notices, 0, :rule)
    assert_includes loaded.dig(:notices, 0, :message), path("views/desk.erb")
    assert_equal "", text
  end

  def test_a_render_leaves_no_trace
    agent("state :list, [1, 2]", view: "<%= call[:channel] %> <%= list.shift %>")

    assert_equal "web 1", text(channel: "web", medium: "text")
    assert_equal "phone 1", text
    ask("channel", channel: "whatsapp", medium: "text")
    assert_equal "whatsapp 1", text
  end

  def test_later_moves_every_clock_for_one_render
    agent(view: "<%= [Time.now, Time.new, Date.today, DateTime.now].map(&:year).min %> <%= Time.new(2001).year %>")
    year, fixed = text(later: 100 * 366 * 86_400.0).split.map(&:to_i)

    assert_operator year, :>=, text.to_i + 99
    assert_equal 2001, fixed
  end
end
