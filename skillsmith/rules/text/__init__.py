"""What a change of prose must not bring in or take away."""
