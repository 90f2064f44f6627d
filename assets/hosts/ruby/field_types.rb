# frozen_string_literal: true

module Cutline
  # What Ruby can say of the types of an agent's fields, and the symbols and dates that a `typed` step asks for.
  class FieldTypes
    PLAIN = [NilClass, TrueClass, FalseClass, Integer, Float, String, Symbol, Array, Hash].freeze
    # The places where code tests a value against symbols.
    COMPARISON = /[=!]=\s*:\w+|:\w+\s*[=!]=|\b(?:when|in)\s+:.*|\[\s*:\w+\s*,[^\]]*\]\.include|\.include\?\(?\s*:\w+/
    SYMBOL_LIST = /%i\[([^\]]*)\]\.include/
    FORMATS = { Date => "date", Time => "date-time" }.freeze
    DAY = /\A\d{4}-\d\d-\d\d\z/
    MOMENT = /\A\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)\z/
    # The names that code calls a date's methods on, or gives a date and not its text.
    DATE_USE = /(\w+)["'\]]*&?\.(?:strftime|iso8601|[wy]day|year|month|hour|saturday\?|sunday\?)/
    DATE_GIVEN = /(\w+)(?::|\s*=)\s*(?:Date|Time)\.\w++(?:\([^()]*\))?+(?!\.)/
    BLOCK = /(\w+)["'\]]*\.\w+\s*(?:do|\{)\s*\|(\w+)/

    def initialize(blueprint, template, opening_values)
      @blueprint = blueprint
      @files = [*blueprint.lineage.map(&:place), template&.place].compact.map(&:file).uniq
      @opening_values = opening_values
    end

    # Only the stages are declared. A field that opens as a Set or the like can take no value from JSON.
    def schemas
      unsettable = @opening_values.reject { |_, value| PLAIN.any? { value.is_a?(_1) } }
      schemas = unsettable.transform_values { (format = FORMATS[_1.class]) ? { type: "string", format: } : { not: {} } }
      schemas[:stage] = { enum: @blueprint.stages } if @blueprint.stages
      schemas
    end

    # JSON has no symbols. A text becomes one if its field opens as one, or if the code compares something with it.
    def build(name, value)
      @opening_values[name].is_a?(Symbol) && value.is_a?(String) ? value.to_sym : built(name.to_s, value)
    end

    private

    def built(name, value)
      case value
      when String then date(name, value) || (compared_symbols.include?(value) ? value.to_sym : value)
      when Array then value.map { built(name, _1) }
      when Hash then value.to_h { |key, item| [key, built(key, item)] }
      else value
      end
    end

    # JSON has no dates either. A text in ISO 8601 becomes one where the code takes that name for one.
    def date(name, text)
      return unless FORMATS.key?(@opening_values[name.to_sym].class) || date_names.include?(name)

      text.match?(DAY) ? Date.iso8601(text) : (Time.iso8601(text) if text.match?(MOMENT))
    rescue ArgumentError
      nil
    end

    def date_names
      @date_names ||= begin
        names = Set.new(source.scan(DATE_USE).flatten + source.scan(DATE_GIVEN).flatten)
        names + source.scan(BLOCK).filter_map { |list, item| list if names.include?(item) }
      end
    end

    def compared_symbols
      @compared_symbols ||= begin
        compared = source.scan(COMPARISON).flat_map { _1.scan(/:(\w+)/) }
        Set.new(compared.flatten + source.scan(SYMBOL_LIST).flatten.flat_map(&:split))
      end
    end

    def source = @source ||= @files.map { Text.utf8(Sources.read(_1)) }.join("\n")
  end
end
