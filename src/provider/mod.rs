//! What a provider would bill.
