"""One module for each framework. It defines `ADAPTER`, an instance of its `Adapter`."""
