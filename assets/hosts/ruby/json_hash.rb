# frozen_string_literal: true

module Cutline
  # A Hash that came as JSON, which cannot say whether its keys were symbols in the live agent, so both forms work.
  class JsonHash < Hash
    def self.from_json(value)
      case value
      when Hash then self[value.map { |key, item| [key.to_sym, from_json(item)] }]
      when Array then value.map { |item| from_json(item) }
      else value
      end
    end

    def [](key) = super(own_form(key))
    def key?(key) = super(own_form(key))
    def fetch(key, *default, &) = super(own_form(key), *default, &)
    def dig(key, *keys) = super(own_form(key), *keys)

    def []=(key, value)
      super(own_form(key), value)
    end

    private

    def own_form(key)
      return key if include?(key)

      other = key.is_a?(Symbol) ? key.name : (key.to_sym if key.is_a?(String) && key.valid_encoding?)
      other && include?(other) ? other : key
    end
  end
end
