# frozen_string_literal: true

module Cutline
  # What a template prints, and the line that each piece of it came from.
  class Output
    LIMIT = 4 * 1024 * 1024
    # Past this the map would be larger than an answer may be, so only the text is sent.
    MOST_PIECES = 100_000
    OBJECT_DUMP = /#<(struct |data |[A-Z][\w:]*[: ])/

    # Text that a helper made out of values that are no text.
    class Dump < String; end

    def self.dump?(value, text)
      case value
      when Hash, Array, Set, Dump then true
      when Float then !value.finite?
      else OBJECT_DUMP.match?(text)
      end
    end

    def initialize(file, literals)
      @file = file
      @literals = literals
      @text = +""
      @pieces = []
    end

    def literal(index)
      @literals[index].each { |piece| add(piece) }
    end

    def value(value, line, bare_read)
      text = Text.utf8(value.to_s)
      kind = Output.dump?(value, text) ? "dump" : "value"
      kind = "nothing" if bare_read && nil.equal?(value)
      add({ text: String.new(text), kind:, file: @file, line: }) unless text.empty? && kind == "value"
    end

    # For templates that write to ERB's `_erbout` themselves.
    def <<(text)
      place = Place.of_caller
      value(text, (place.line if place&.file == @file), false)
      self
    end
    alias concat <<

    def to_h
      tidy = @text.each_line.map(&:rstrip).join("\n").gsub(/\n{3,}/, "\n\n").strip
      { text: tidy, pieces: @pieces.size > MOST_PIECES ? [] : @pieces }
    end

    private

    def add(piece)
      @text << piece[:text]
      raise Pinecall::Error, "the view is over the limit of 4 MB for a rendered block" if @text.bytesize > LIMIT

      @pieces << piece if @pieces.size <= MOST_PIECES
    end
  end
end
