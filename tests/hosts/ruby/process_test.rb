# frozen_string_literal: true

require_relative "support"

# The fork parent, and the processes under it.
class ProcessTest < HostTest
  def test_an_old_ruby_gets_one_line
    start_own_host(prelude: %(Object.send(:remove_const, :RUBY_VERSION); RUBY_VERSION = "2.7.8"\n))
    assert_match(/\Ainstall Ruby 3\.1 or later.*2\.7\.8\)\z/, host.booted.dig(:error, :message))
  end

  def test_plays_share_nothing
    2.times { assert_equal({ a: 1 }, agent("state :a, ($loads = $loads.to_i + 1)")[:state]) }
  end

  def test_what_the_agent_prints_stays_off_the_socket
    fine(agent('puts "out"; warn "err"; system("echo child"); state :typed, $stdin.read'))
    assert_equal "out\nerr\nchild\n", host.printed
  end

  def test_programs_do_not_inherit_the_socket
    assert_equal({ a: false }, agent('state :a, system("test -e /dev/fd/198")')[:state])
  end

  def test_a_child_that_dies_is_reported_and_the_next_play_works
    assert_equal({ exited: "exit status 3" }, agent("exit!(3)"))
    assert_equal({ exited: "signal 9" }, agent("Process.kill(:KILL, Process.pid)"))
    assert_equal({ a: 1 }, agent("state :a, 1")[:state])
  end

  def test_the_parent_ignores_requests_left_over_from_a_play
    host.end_play
    host.tell(op: "set", fields: { op: "fork" })
    assert_equal({ a: 1 }, agent("state :a, 1")[:state])
  end

  def test_nothing_outlives_the_lifeline
    write("agent.rb", "reader, $writer = IO.pipe\nfork { reader.read }\nputs 'running'\nloop {}")
    doomed = Host.new
    doomed.fork
    doomed.tell(op: "load", file: path("agent.rb"), root:, slug: "desk", timeout: 600, call: CALL)
    doomed.wait_until_printing
    doomed.stop

    assert_predicate doomed, :all_gone?
  end
end
