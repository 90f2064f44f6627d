# frozen_string_literal: true

module Cutline
  # A Hash that also reads as an object. It stands for one of the SDK's own objects, or for a value that a call file
  # sets, where JSON cannot say whether `patient` is a Hash or a Struct in the live agent.
  class Record < JsonHash
    COPY_DEPTH = 200
    # Ruby itself calls these, so data cannot take their place.
    RESERVED = /\A(to_\w+|hash|inspect|dup|clone|freeze|object_id)\z/

    class << self
      # Views read copies, so `list.shift` in one leaves the state alone.
      def copy(value, copies = {}.compare_by_identity, depth = 0)
        return value if depth > COPY_DEPTH

        case value
        when String then value.dup
        when Array, Hash then copies[value] || copy_collection(value, copies, depth)
        else value
        end
      end

      private

      def copy_collection(value, copies, depth)
        if value.instance_of?(Array)
          (copies[value] = value.dup).map! { |item| copy(item, copies, depth + 1) }
        elsif [Hash, JsonHash, self].include?(value.class)
          (copies[value] = value.class.new.replace(value)).transform_values! { |item| copy(item, copies, depth + 1) }
        else
          value
        end
      end
    end

    # A key such as `zip` or `count` wins over the method of that name.
    Hash.public_instance_methods.grep(/\A[a-z]\w*\z/).grep_v(RESERVED).each do |name|
      define_method(name) do |*args, &block|
        args.empty? && !block && key?(name) ? self[name] : super(*args, &block)
      end
      ruby2_keywords(name)
    end

    private

    def method_missing(name, *args)
      return self[name] if args.empty? && key?(name)
      return self[name[0...-1].to_sym] = args.first if args.size == 1 && name.match?(/\w=\z/)

      # Ruby's own message would print the whole hash, personal data included.
      raise NoMethodError.new("this hash has no key or method `#{name}`", name, receiver: self)
    end

    def respond_to_missing?(name, _private) = key?(name) && !RESERVED.match?(name)
  end
end
