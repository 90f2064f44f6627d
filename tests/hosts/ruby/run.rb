# frozen_string_literal: true

# Runs the Ruby host's tests. CUTLINE_RUBY names another Ruby for the host to run in.
Dir.glob("*_test.rb", base: __dir__).each { |name| require_relative name }
