# frozen_string_literal: true

module Cutline
  # The state with its Ruby types, as a string that another process can restore.
  module Snapshot
    # Instance variables go along because derived fields and later tools read them, but not a whole cached database.
    VARIABLE_BYTES = 64 * 1024

    class << self
      # One dump for all, so that two fields which hold the same object still do afterwards.
      def take(store)
        variables = variables_of(store.agent)
        bytes = dump([store.values, variables, store.call.own_claim]) ||
                dump([store.values.select { |_, value| dump(value) }, variables, store.call.own_claim])
        [bytes].pack("m0") if bytes
      end

      # A field that the snapshot lacks, because Marshal could not dump it, comes from its JSON.
      def restore(store, snapshot, fields)
        values, variables, store.call.own_claim = read(snapshot)
        variables.each { |name, value| store.agent.instance_variable_set(name, value) }
        store.writing do
          store.values.each_key do |name|
            next store.values[name] = values[name] if values.key?(name)

            store.write(name, Record.from_json(fields[name.to_s])) if fields.key?(name.to_s)
          end
        end
        store.take_assigned
      end

      private

      def variables_of(agent)
        variables = (agent.instance_variables - [Store::VARIABLE]).to_h { [_1, agent.instance_variable_get(_1)] }
        variables.select { |_, value| dump(value)&.then { |bytes| bytes.bytesize <= VARIABLE_BYTES } }
      end

      def dump(value)
        Marshal.dump(value)
      rescue StandardError, SystemStackError
        nil
      end

      # The bytes are this host's own, handed back by cutline. They fail to load when a class in them is gone.
      def read(snapshot)
        Marshal.load(snapshot.unpack1("m0")) # rubocop:disable Security/MarshalLoad
      rescue StandardError, SystemStackError
        [{}, {}, nil]
      end
    end
  end
end
