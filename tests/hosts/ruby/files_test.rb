# frozen_string_literal: true

require_relative "support"

# Files as people save them. The host runs in the C locale throughout.
class FilesTest < HostTest
  FILES = {
    "agent.rb" => <<~RUBY,
      # Atiendes en la clínica.
      class Desk < Pinecall::Agent
        require_relative "días"
        state :día, DAY
        state :nota, File.read(File.join(__dir__, "nota.txt")) + "ñ"
        # Añade una cita.
        tool
        def add = Días.fail
      end
    RUBY
    "días.rb" => "DAY = <<~TEXT\n  miércoles\nTEXT\nmodule Días\n  def self.fail = nil.año\nend\n"
  }.freeze

  def assert_plays_as_a_clean_file(&saved_as)
    saved_as ||= :itself.to_proc
    view_file = { "views/#{File.basename(folder)}.erb" => "<% if día -%>\nEl <%= día %>sí <%= nota %>\n<% end -%>\n" }
    FILES.merge(view_file).each { |name, source| write(name, saved_as.call(source)) }
    write("nota.txt", "é")
    described = fine(load_agent)[:agent]

    assert_equal ["Atiendes en la clínica.", "Añade una cita."], [described[:doc], described[:tools][0][:description]]
    assert_equal ["El miércoles\nsí éñ", [2]], [text, view[:pieces].map { _1[:line] }.uniq]
    assert_equal [File.realpath(path("días.rb")), 5], tool("add")[:error].values_at(:file, :line)
  end

  def test_crlf_and_a_bom
    assert_plays_as_a_clean_file { |source| "\uFEFF#{source.gsub("\n", "\r\n")}" }
  end

  def test_spaces_and_accents_in_the_path
    self.folder = File.join(root, "mis agentes", "clínica norte")
    assert_plays_as_a_clean_file
  end

  def test_a_symlinked_folder
    FileUtils.mkdir(File.join(root, "real"))
    File.symlink(File.join(root, "real"), folder)
    assert_plays_as_a_clean_file
  end

  def test_a_view_in_another_encoding_is_refused_at_its_line
    assert_fault agent(view: "one\ncaf\xE9\n"), "not UTF-8", at: "views/desk.erb:2"
    write("agent.rb", "class Desk < Pinecall::Agent; end".encode("UTF-16LE"))
    assert_fault load_agent, "not UTF-8 text", at: "agent.rb:1"
  end

  def test_sources_over_the_limit_are_refused
    padding = "#" * ((2 * 1024 * 1024) + 1)
    write("big.rb", padding)

    assert_fault agent(padding), "2 MB", at: "agent.rb"
    assert_fault agent('require_relative "big"'), "2 MB", at: "big.rb"
    assert_fault agent(view: padding), "2 MB", at: "views/desk.erb"
    fine(agent(view: padding.chop))
  end

  def test_data_is_watched_only_when_loading_reads_it
    write("prices.json", "{}")
    loaded = fine(agent(<<~RUBY))
      require "securerandom"
      PRICES = JSON.load_file(File.join(__dir__, "prices.json"))
      File.open(File.join(__dir__, "out.log"), "a") { _1.puts "loaded" }
      tool doc: "x"
      def run = File.read(File.join(__dir__, "out.log"))
    RUBY

    assert_equal [path("agent.rb"), path("prices.json")], loaded[:files]
    assert_nil fine(tool("run"))[:files]
  end

  def install_gem(name, files)
    files.each { |file, source| write("../gems/gems/#{name}-1.0.0/lib/#{file}", source) }
    write("../gems/specifications/#{name}-1.0.0.gemspec",
          %(Gem::Specification.new { |s| s.name = "#{name}"; s.version = "1.0.0"; s.summary = "A test's gem" }))
  end

  def test_our_module_wins_over_an_installed_pinecall_and_other_gems_load
    install_gem("pinecall", "pinecall.rb" => "raise 'the real one'", "pinecall/testing.rb" => "raise 'the real one'")
    install_gem("greeter", "greeter.rb" => "require 'pinecall'\nGREETING = 'hello'")
    start_own_host(env: { "GEM_HOME" => File.join(root, "gems") })
    loaded = agent(%(require "pinecall"\nKernel.require "pinecall/testing"\nrequire "greeter"\nstate :a, GREETING))

    assert_equal [{ a: "hello" }, [path("agent.rb")]], fine(loaded).values_at(:state, :files)
  end
end
