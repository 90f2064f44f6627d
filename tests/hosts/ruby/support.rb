# frozen_string_literal: true

require "fileutils"
require "json"
require "minitest/autorun"
require "socket"
require "tmpdir"

Encoding.default_external = Encoding::UTF_8

REPOSITORY = File.expand_path("../../..", __dir__)

# The real host in a process of its own, started and spoken to as cutline does it.
class Host
  FOLDER = File.join(REPOSITORY, "assets/hosts/ruby")
  SOURCES = Dir.glob("**/*.rb", base: FOLDER).to_h { |name| [name, File.read(File.join(FOLDER, name))] }
  # Only a hung host gets this far.
  PATIENCE = 60

  attr_reader :pid, :child, :booted

  def self.shared = @shared ||= new.tap { |host| Minitest.after_run { host.stop } }

  def initialize(env: {}, prelude: "")
    @socket, theirs = UNIXSocket.pair
    stdin, @lifeline = IO.pipe
    @printed, stdout = IO.pipe
    ruby = ENV.fetch("CUTLINE_RUBY", RbConfig.ruby)
    @pid = spawn({ "TZ" => "UTC", "LC_ALL" => "C", **env }, ruby, "-e", prelude + SOURCES.fetch("boot.rb"),
                 198 => theirs, in: stdin, %i[out err] => stdout, pgroup: true)
    [theirs, stdin, stdout].each(&:close)
    @booted = ask(op: "boot", sources: SOURCES)
  end

  def tell(request) = @socket.puts(JSON.generate(request, max_nesting: false))

  def ask(request)
    tell(request)
    answer
  end

  def answer
    raise "the host does not answer" unless @socket.wait_readable(PATIENCE)

    line = @socket.gets or raise "the host ended: #{printed}"
    return answer if line == "\n"

    JSON.parse(line, symbolize_names: true, max_nesting: 127).tap { |parsed| @child = nil if parsed[:exited] }
  end

  def fork
    end_play
    printed
    @child = ask(op: "fork").fetch(:pid)
  end

  def end_play
    Process.kill(:KILL, -child) if child
    answer while child
  end

  def printed
    text = @printed.read_nonblock(65_536, exception: false)
    text.is_a?(String) ? text : ""
  end

  def wait_until_printing = @printed.wait_readable(PATIENCE)

  # True once no process holds the output pipe, which every descendant of the host inherits.
  def all_gone?
    loop do
      return false unless wait_until_printing
      return true if @printed.read_nonblock(65_536, exception: false).nil?
    end
  end

  def stop
    @lifeline.close
    Process.wait(pid)
  end
end

# Writes agents to a temporary folder and plays them.
class HostTest < Minitest::Test
  CALL = { channel: "phone", medium: "voice", from: nil, contact: nil, contact_id: "", metadata: nil, shared: nil,
           today: "2026-03-03", resumed: false }.freeze

  attr_reader :root
  attr_writer :folder

  def setup
    @root = File.realpath(Dir.mktmpdir("cutline-ruby"))
  end

  def teardown
    @own_host ? @own_host.stop : Host.shared.end_play
    FileUtils.remove_entry(root)
  end

  def host = @own_host || Host.shared
  def start_own_host(**options) = @own_host = Host.new(**options)
  def folder = @folder || File.join(root, "desk")
  def path(name) = File.join(folder, name)

  def write(name, text)
    FileUtils.mkdir_p(File.dirname(path(name)))
    File.binwrite(path(name), text)
  end

  # The body starts on line 2 of agent.rb.
  def agent(body = "", view: "", **options)
    write("agent.rb", "class Desk < Pinecall::Agent\n#{body}\nend\n")
    write("views/#{File.basename(folder)}.erb", view) if view
    load_agent(**options)
  end

  def load_agent(timeout: 30, **call)
    host.fork
    host.ask(op: "load", file: path("agent.rb"), root:, slug: File.basename(folder), timeout:, call: CALL.merge(call))
        .tap { |loaded| @tools = loaded.dig(:agent, :tools) }
  end

  def ask(request, **fields) = host.ask(op: request, **fields)
  def tool(tool_name, **args) = ask("tool", name: tool_name, args:)
  def set(**fields) = ask("set", fields:)
  def view(**options) = fine(ask("render", **options)).dig(:blocks, :view)
  def text(**options) = view(**options)[:text]
  def gates(*tools) = fine(ask("gates", tools:))[:gates]

  # What cutline makes of the host's answers.
  def open_tools
    stage = ask("render")[:stage]
    in_stage = @tools.select { _1[:stages].empty? || _1[:stages].include?(stage) }
    in_stage.select { !_1[:when] || gates(_1[:name]).values == [true] }.map { _1[:name] }
  end

  def fine(answer)
    assert_nil answer[:error]
    answer
  end

  def assert_fault(answer, message, at:, kind: "broken")
    fault = answer[:error]
    refute_nil fault, "expected a fault in #{answer}"
    assert_match message, fault[:message]
    refute_includes fault[:message], "\n"
    assert_equal [kind, path(at)], [fault[:kind], fault.values_at(:file, :line).compact.join(":")], fault[:message]
    fault
  end
end
