# frozen_string_literal: true

module Cutline
  # A view's ERB, compiled once for all of a play's renders.
  class Template
    # It opens on the template's first line, so that Ruby's line numbers are the template's.
    WRAPPER = "->(_erbout) { %s\n}"

    attr_reader :place

    def self.read(path) = new(Sources.read(path), Place.new(path, 1))

    def self.inline(source, declared_at)
      source = Text.utf8(source.to_s).gsub(/\r\n?/, "\n").delete_prefix(Sources::BOM)
      body = Outline.of(declared_at.file).heredoc_of(source, declared_at.line)
      return new(source, declared_at, own_lines: false) unless body

      new(source, Place.new(declared_at.file, body.begin), inline: body)
    end

    # Without `own_lines` the source is a string made elsewhere, and all of it counts as the line that declares it.
    def initialize(source, place, own_lines: true, inline: nil)
      @place = place
      @inline = inline
      @own_lines = own_lines
      check_encoding(source)
      @compiler = Compiler.new { |offset| line_at(offset) }
      @last_line = line_at([source.lines.size - 1, 0].max)
      @code = evaluate(@compiler.compile(source).first)
      @literals = @compiler.literals.map { |run| run.map { |text, line| { text:, file: place.file, line: } } }
    end

    def describe
      { view: place.to_h, view_lines: @compiler.visible_lines.map { |line| { file: place.file, line: } },
        inline_view: @inline && { file: place.file, first: @inline.begin, last: @inline.end } }
    end

    def render(scope)
      output = Output.new(place.file, @literals)
      scope.instance_exec(output, &@code)
      output.to_h
    end

    private

    def line_at(offset) = @own_lines ? place.line + offset : place.line

    # UTF-16 with no byte-order mark is valid UTF-8, with a NUL beside each letter.
    def check_encoding(source)
      offset = source.each_line.find_index { |line| !line.valid_encoding? || line.include?("\0") }
      return unless offset

      Cutline.refuse("this line is not UTF-8 text", Place.new(place.file, line_at(offset)), "save the file as UTF-8")
    end

    # ERB puts its magic comments on lines of their own, ahead of the template's first.
    def evaluate(script)
      body = Text.utf8(script).sub(/\A(#(coding|frozen-string-literal):.*\n)+/, "")
      name = @own_lines ? place.file : "(template)"
      TOPLEVEL_BINDING.eval(format(WRAPPER, body), name, place.line)
    rescue SyntaxError => e
      refuse_syntax(error_without_wrapper(body, name) || e)
    end

    # The lambda's braces would confuse the message for a missing or a stray `end`.
    def error_without_wrapper(body, name)
      RubyVM::InstructionSequence.compile(body, name, name, place.line)
      nil
    rescue SyntaxError => e
      e
    end

    def refuse_syntax(error)
      at, reason = Fault.syntax(error)
      hint = "every `if`, `case` and `do` needs its `<% end %>`" if reason.match?(/end-of-input|expected an `end`/)
      Cutline.refuse(reason, Place.new(place.file, (at || place).line.clamp(place.line, @last_line)), hint)
    end
  end
end
