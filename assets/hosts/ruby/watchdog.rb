# frozen_string_literal: true

module Cutline
  # Raised into code that ran out of time. It is no StandardError, so that the user's `rescue` lets it through.
  class Overtime < Exception; end # rubocop:disable Lint/InheritException

  # Stops the main thread at a deadline. Timeout would start or wake a thread for each request, which came to a
  # fifth of a play; this one sleeps through the requests that finish in time.
  class Watchdog
    def initialize
      @lock = Mutex.new
      @sooner = ConditionVariable.new
      Thread.new { @lock.synchronize { loop { watch } } }
    end

    def within(seconds)
      @lock.synchronize do
        @seconds = seconds
        @deadline = now + seconds
        @sooner.signal unless @wakes_at && @wakes_at <= @deadline
      end
      yield
    ensure
      @lock.synchronize { @deadline = nil }
    end

    private

    def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

    def watch
      left = @deadline && (@deadline - now)
      if left && !left.positive?
        @deadline = left = nil
        Thread.main.raise(Overtime, "no answer within the limit of #{format('%g', @seconds)} s")
      end
      @wakes_at = @deadline
      @sooner.wait(@lock, left)
    end
  end
end
