# frozen_string_literal: true

module Cutline
  # The user's own files: which they are, how large they may be, and which ones were read.
  module Sources
    LIMIT = 2 * 1024 * 1024
    BOM = "\uFEFF"

    # Ruby offers every file to this hook before it parses it, however the file was asked for.
    module CodeWatch
      def load_iseq(path)
        (Sources.admit_code(path) if Sources.own?(path)) || (super if defined?(super))
      end
    end

    # The ways in which File, Pathname, JSON, YAML and CSV read a file.
    module DataWatch
      %i[read binread readlines foreach].each do |name|
        define_method(name) do |path, *rest, **options, &block|
          Sources.data_read(path)
          super(path, *rest, **options, &block)
        end
      end

      def open(path, *rest, **options)
        Sources.data_read(path) if (rest.first || options[:mode] || "r").to_s.match?(/\Ar[^+]*\z/)
        super
      end
    end

    class << self
      # Texts to take in place of what these files hold now.
      attr_accessor :earlier_texts

      def install
        folders = RbConfig::CONFIG.values_at("rubylibdir", "rubyarchdir", "sitedir", "sitearchdir", "vendordir",
                                             "vendorarchdir")
        folders += Gem.path if defined?(Gem)
        @libraries = folders.compact.reject(&:empty?).flat_map { |folder| prefixes(folder) }
        RubyVM::InstructionSequence.singleton_class.prepend(CodeWatch)
        File.singleton_class.prepend(DataWatch)
      end

      def own?(path)
        path = path.to_s.b
        path.start_with?("/") && !path.start_with?(*@libraries) && !path.match?(%r{/ruby/\d[\d.]*/(bundler/)?gems/})
      end

      # Data is watched only while the agent loads: watching a file that a tool writes would replay the call for ever.
      def watching_data(root)
        @roots = prefixes(root)
        yield
      ensure
        @roots = nil
      end

      def data_read(path)
        return unless @roots && (path.is_a?(String) || path.respond_to?(:to_path))

        path = File.expand_path(path)
        Journal.file(path) if path.b.start_with?(*@roots) && own?(path)
      end

      # Gives nil to let Ruby read the file. One with a BOM is compiled here, as Ruby 3.1 misreads its first line.
      def admit_code(path)
        Journal.file(path)
        check_size(path)
        start = File.binread(path, BOM.bytesize).to_s
        # Ruby takes the first NUL of UTF-16 for the end of the file, and would blame whatever came before it.
        Cutline.refuse("this file is not UTF-8 text", Place.new(Text.utf8(path), 1), "save it as UTF-8") if start["\0"]
        return unless start == BOM.b || earlier_texts&.key?(path)

        RubyVM::InstructionSequence.compile(read(path), path, File.realpath(path))
      end

      # The text as a clean file would hold it. IO's reader is used because File's is watched.
      def read(path)
        check_size(path)
        bytes = earlier_texts&.[](path)&.b || IO.binread(path) # rubocop:disable Security/IoMethods
        bytes.gsub(/\r\n?/, "\n").force_encoding(Encoding::UTF_8).delete_prefix(BOM)
      end

      private

      def check_size(path)
        return if File.size(path) <= LIMIT

        Cutline.refuse("over the limit of 2 MB for a source file", Place.new(Text.utf8(path)))
      end

      def prefixes(folder)
        [folder, (File.realpath(folder) if File.exist?(folder))].compact.uniq.map { |path| File.join(path, "").b }
      end
    end
  end
end
