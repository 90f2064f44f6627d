//! Runs `agent.stof`.
