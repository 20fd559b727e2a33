"""The net that watches. A call goes from `seccomp` through `calls` to `judge`, which asks `tracker`.

Every run pays for importing `watcher`, `seccomp` and `calls`, so those import next to nothing.
"""
