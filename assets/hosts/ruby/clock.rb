# frozen_string_literal: true

module Cutline
  # The real clock, which a load or a render can move on, to find out whether the prompt reads it.
  module Clock
    # Time.now and DateTime.now.
    module Now
      def now(*args, **zone) = Clock.moved { super }
    end

    # Time.new reads the clock only when it is given no date.
    module New
      def new(*date, **zone) = date.empty? ? Clock.moved { super } : super
    end

    # Date.today asks the system, not Time.
    module Today
      def today(...) = Clock.shift ? Time.now.to_date : super
    end

    class << self
      attr_reader :shift

      def install
        Time.singleton_class.prepend(Now, New)
        DateTime.singleton_class.prepend(Now)
        Date.singleton_class.prepend(Today)
      end

      def later(seconds)
        before = shift
        @shift = seconds
        yield
      ensure
        @shift = before
      end

      # The block reads the unmoved clock, since in some Rubies Time.now calls Time.new.
      def moved(&)
        return yield unless shift

        time = later(nil, &)
        time + (time.is_a?(Time) ? shift : shift.to_r / 86_400)
      end
    end
  end
end
