# frozen_string_literal: true

module Cutline
  # The comments and heredocs of a Ruby file, as Ruby's own lexer sees them.
  class Outline < Ripper
    BOUNDARY = /\A\s*(\z|(end|def|class|module)\b)/
    DIRECTIVE = /\A(!|-\*-|rubocop:|(frozen_string_literal|encoding|coding|typed|warn_indent):\s*\S+\z)/

    def self.of(file)
      (@outlines ||= {})[file] ||= new(File.file?(file) ? Sources.read(file).scrub : "").tap(&:parse)
    end

    def initialize(source)
      super
      @lines = source.lines
      @comments = {}
      @heredocs = []
      @open_heredocs = []
    end

    # The comment that documents this line, as one line of text, or nil.
    def comment_above(line)
      last = (line - 1).downto(1).find { |number| @comments[number] || BOUNDARY.match?(@lines[number - 1]) }
      run = last.to_i.downto(1).lazy.map { |number| @comments[number] }.take_while(&:itself).to_a.reverse
      prose(run)
    end

    # Ruby 3.1 places a `class` at the end of the comment that follows it.
    def code_line(line) = line.downto(1).find { |number| !@comments[number] } || line

    # The lines of the heredoc that holds this text. Escapes and interpolation change the text, so the one that
    # opens on the given line also counts if it is as long.
    def heredoc_of(text, line)
      wanted = text.lines.map(&:strip)
      same_length = @heredocs.select { |body| body.size == wanted.size }
      same_length.find { |body| body.begin == line + 1 } ||
        same_length.find { |body| body.map { |number| @lines[number - 1].strip } == wanted }
    end

    private

    def prose(run)
      lines = run.grep_v(DIRECTIVE).take_while { |text| !text.start_with?("@") }.reject(&:empty?)
      lines.join(" ") unless lines.empty?
    end

    def on_comment(text)
      @comments[lineno] = Text.utf8(text).sub(/\A#+/, "").strip if @lines[lineno - 1].byteslice(0, column).strip.empty?
    end

    def on_heredoc_beg(_token) = @open_heredocs.push(lineno + 1)
    def on_heredoc_end(_token) = @heredocs.push(@open_heredocs.pop..(lineno - 1))
  end
end
