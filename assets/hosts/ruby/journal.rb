# frozen_string_literal: true

module Cutline
  # What happened beside the answer: files read, things said, API that was ignored. Each answer empties it.
  module Journal
    @entries = {}
    @noticed = Set.new

    class << self
      def file(path) = add(:files, Text.utf8(path))
      def view(path) = add(:views, Text.utf8(path))
      def collapse(sentence) = @entries[:collapse] = sentence

      def log(verb, *details)
        words = details.compact.map do |detail|
          plain = Plain.of(detail)
          plain.is_a?(String) ? plain : JSON.generate(plain, max_nesting: false)
        end
        add(:log, words.empty? ? verb.to_s : "#{verb}: #{words.join(' ')}")
      end

      def notice(rule, message, place, hint = nil)
        each_time(rule, message, place, hint) if @noticed.add?([message, place])
      end

      def each_time(rule, message, place, hint = nil) = add(:notices, { rule:, message:, hint:, **place.to_h })

      def unknown_api(name, hint = nil)
        notice("unknown-api", "cutline does not know `#{name}`, and ignores it", Place.of_caller, hint)
      end

      def drain
        drained = @entries
        @entries = {}
        drained.slice(:files, :views, :notices).each_value(&:uniq!)
        drained
      end

      private

      def add(kind, entry)
        (@entries[kind] ||= []) << entry
        nil
      end
    end
  end
end
