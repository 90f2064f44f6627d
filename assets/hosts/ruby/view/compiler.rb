# frozen_string_literal: true

module Cutline
  # ERB's own compiler, with the two commands that print changed to tell an Output their line.
  class Compiler < ERB::Compiler
    BARE_READ = /\A\s*(?!nil\b)[[:alpha:]_][[:word:]]*(&?\.[[:word:]]+|\[(:[[:word:]]+|"[^"]*"|'[^']*'|\d+)\])*\s*\z/

    # Each run of literal text as [text, line] pairs, and the lines that can print something visible.
    attr_reader :literals, :visible_lines

    # The block gives the file's line for a line of the template, counted from 0.
    def initialize(&line_in_file)
      super("-")
      @line_in_file = line_in_file
      @offset = 0
      @literals = []
      @visible_lines = Set.new
    end

    def add_put_cmd(out, content)
      pieces = Text.utf8(content).each_line.with_index(@offset).map { |text, at| [text, @line_in_file.call(at)] }
      pieces.each { |text, line| visible_lines << line if text.match?(/[^[:space:]]/) }
      literals << pieces
      @offset += content.count("\n")
      out.push("_erbout.literal(#{literals.size - 1})#{"\n" * content.count("\n")}")
    end

    def add_insert_cmd(out, content)
      line = @line_in_file.call(@offset)
      visible_lines << line
      out.push("_erbout.value((#{content}), #{line}, #{BARE_READ.match?(Text.utf8(content))})")
    end

    def compile_stag(stag, out, scanner)
      @offset += 1 if stag == :cr
      super
    end

    # Older ERBs drop the newlines of a comment, which would move every later error up.
    def compile_content(stag, out)
      newlines = content.count("\n")
      stag == "<%#" ? out.push("\n" * newlines) : super
      @offset += newlines
    end
  end
end
