mod base;
mod call;
mod files;
mod host;
mod prompt;
mod provider;
