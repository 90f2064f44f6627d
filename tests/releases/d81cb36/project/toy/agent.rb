# frozen_string_literal: true

# host.py stands in for Ruby, and never reads this file.
