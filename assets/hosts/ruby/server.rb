# frozen_string_literal: true

module Cutline
  # The parent process. It runs none of the user's code: it forks for each play and clears up after it.
  class Server
    # Only the end is matched, as a killed play may leave half a request ahead of this one.
    FORK = /\{\s*"op"\s*:\s*"fork"\s*\}\s*\z/

    def initialize(socket)
      @socket = socket
      @forking = Mutex.new
    end

    def run
      $stdout.sync = $stderr.sync = true
      watch_lifeline
      GC.start # Or every child would pay to collect what loading left behind.
      while (line = @socket.gets)
        play if FORK.match?(line)
      end
    rescue Errno::EPIPE, Errno::ECONNRESET
      nil # cutline has gone, so there is nobody to tell.
    ensure
      kill_group
    end

    private

    def watch_lifeline
      lifeline = $stdin.dup
      $stdin.reopen(File::NULL)
      Thread.new do
        lifeline.read
        @forking.synchronize do
          kill_group
          exit!(0)
        end
      end
    end

    def play
      @forking.synchronize { @child = fork { serve } }
      _, status = Process.wait2(@child)
      kill_group
      @child = nil
      ending = status.signaled? ? "signal #{status.termsig}" : "exit status #{status.exitstatus}"
      @socket.write("\n#{JSON.generate(exited: ending)}\n")
    end

    # It leaves by `exit!`, so that the user's `at_exit` blocks do not run.
    def serve
      Process.setpgid(0, 0)
      @socket.write("#{JSON.generate(pid: Process.pid)}\n")
      Play.serve(@socket)
      exit!(0)
    rescue Errno::EPIPE, Errno::ECONNRESET
      exit!(0)
    end

    # A child too young to lead its group has run none of the user's code, and ends when it finds the socket closed.
    def kill_group
      Process.kill(:KILL, -@child) if @child
    rescue Errno::ESRCH, Errno::EPERM
      nil
    end
  end
end
