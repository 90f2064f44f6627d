# frozen_string_literal: true

module Cutline
  # What Ruby can say of the types of an agent's fields, and the symbols that a `typed` step asks for.
  class FieldTypes
    PLAIN = [NilClass, TrueClass, FalseClass, Integer, Float, String, Symbol, Array, Hash].freeze
    # The places where code tests a value against symbols.
    COMPARISON = /[=!]=\s*:\w+|:\w+\s*[=!]=|\b(?:when|in)\s+:.*|\[\s*:\w+\s*,[^\]]*\]\.include|\.include\?\(?\s*:\w+/
    SYMBOL_LIST = /%i\[([^\]]*)\]\.include/

    def initialize(blueprint, template, opening_values)
      @blueprint = blueprint
      @files = [*blueprint.lineage.map(&:place), template&.place].compact.map(&:file).uniq
      @opening_values = opening_values
    end

    # Only the stages are declared. A field that opens as a Set, a Date or the like can take no value from JSON.
    def schemas
      unsettable = @opening_values.reject { |_, value| PLAIN.any? { value.is_a?(_1) } }
      schemas = unsettable.transform_values { { not: {} } }
      schemas[:stage] = { enum: @blueprint.stages } if @blueprint.stages
      schemas
    end

    # JSON has no symbols. A text becomes one if its field opens as one, or if the code compares something with it.
    def build(name, value)
      @opening_values[name].is_a?(Symbol) && value.is_a?(String) ? value.to_sym : with_symbols(value)
    end

    private

    def with_symbols(value)
      case value
      when String then compared_symbols.include?(value) ? value.to_sym : value
      when Array then value.map { with_symbols(_1) }
      when Hash then value.transform_values { with_symbols(_1) }
      else value
      end
    end

    def compared_symbols
      @compared_symbols ||= begin
        source = @files.map { Text.utf8(Sources.read(_1)) }.join("\n")
        compared = source.scan(COMPARISON).flat_map { _1.scan(/:(\w+)/) }
        Set.new(compared.flatten + source.scan(SYMBOL_LIST).flatten.flat_map(&:split))
      end
    end
  end
end
