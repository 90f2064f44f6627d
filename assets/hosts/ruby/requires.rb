# frozen_string_literal: true

module Cutline
  # Keeps an installed pinecall gem from loading over our module. Every other library loads as usual.
  module Requires
    OURS = %r{\Apinecall(\.rb\z|/|\z)}

    def self.install
      Kernel.singleton_class.prepend(dup)
      private(*instance_methods)
      Object.include(self)
    end

    def require(feature)
      name = File.path(feature).b
      return false if OURS.match?(name)

      # Bundler refuses to start beside another version of a gem, and the host has already activated json and others.
      Gem.loaded_specs.clear if name.match?(%r{\Abundler(/setup)?\z}) && defined?(Gem) && !defined?(Bundler)
      super
    end

    def gem(name, *versions)
      name == "pinecall" || super
    end
  end
end
