# frozen_string_literal: true

require_relative "support"

# The sample and the starter: their calls hold, and together reach every view line and every tool.
class ShippedTest < HostTest
  def test_the_sample
    self.folder = File.join(REPOSITORY, "sample-agents/bike-workshop")
    assert_calls_cover_the_agent
  end

  def test_the_starter
    FileUtils.cp_r(File.join(REPOSITORY, "assets/starters/ruby"), folder)
    File.rename(path("views/SLUG.erb"), path("views/desk.erb"))
    assert_calls_cover_the_agent
  end

  private

  def assert_calls_cover_the_agent
    @renders = []
    Dir.glob("calls/*.json", base: folder) { |name| play(JSON.load_file(path(name), symbolize_names: true)) }
    pieces = @renders.flat_map { _1.dig(:blocks, :view, :pieces) }

    assert_empty @agent[:view_lines] - pieces.reject { _1[:text].strip.empty? }.map { _1.slice(:file, :line) }
    assert_empty @agent[:tools].map { _1[:name] } - @renders.flat_map { _1[:open_tools] }
    assert_empty pieces.map { _1[:kind] } & %w[dump nothing]
  end

  def play(call)
    loaded = fine(load_agent(**call.slice(:channel, :medium, :from, :today, :resumed)))
    assert_nil loaded[:notices]
    @agent = loaded[:agent]
    @state = fine(ask("hook", name: "call"))[:state]
    @renders << fine(ask("render")).merge(open_tools:)
    call[:steps].each do |step|
      take(step)
      @renders << fine(ask("render")).merge(open_tools:)
      check(step.fetch(:expect, {}))
    end
  end

  def take(step)
    answer = case step
             in { tool: name } then run_open_tool(name, step.fetch(:args, {}))
             in { recall: facts } then ask("recall", facts:)
             in { channel: } then ask("channel", channel:, medium: step.fetch(:medium, "voice"))
             in { event:, data: } then ask("hook", name: "event", event:, data:)
             else {}
             end
    assert_includes [nil, "meant"], answer.dig(:error, :kind), answer[:error]
    @state = answer[:state] || @state
  end

  def run_open_tool(name, args)
    assert_includes @renders.last[:open_tools], name
    tool(name, **args)
  end

  def check(expect)
    before, now = @renders.last(2).map { _1.dig(:blocks, :view, :text) }
    expect[:view_has]&.each { assert_includes now, _1 }
    expect[:view_lacks]&.each { refute_includes now, _1 }
    assert_operator @state, :>=, expect.fetch(:state, {})
    assert_equal expect[:open_tools], @renders.last[:open_tools] if expect[:open_tools]
    assert_equal expect[:resent].include?("view"), before != now if expect[:resent]
  end
end
