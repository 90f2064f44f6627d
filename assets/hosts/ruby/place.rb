# frozen_string_literal: true

module Cutline
  # A line of one of the user's files.
  Place = Struct.new(:file, :line) do
    # The innermost frame of the user's own code.
    def self.in_backtrace(frames)
      frames&.each do |frame|
        file, line = Text.utf8(frame.to_s).match(/\A(.+?):(\d+)(?::in |\z)/)&.captures
        return new(file, line.to_i) if file && Sources.own?(file)
      end
      nil
    end

    def self.of_caller
      frame = caller_locations.find { |each| Sources.own?(each.path) && each.base_label != "inherited" }
      new(Text.utf8(frame.path), frame.lineno) if frame
    end

    def folder = File.dirname(file)
    def on_code = self.class.new(file, Outline.of(file).code_line(line))
  end
end
