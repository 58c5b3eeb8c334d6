//! Hints to glibc's allocator, which keeps each thread's memory apart. Elsewhere they do nothing.

/// For a freed tree, which would stay with this thread while those that draw ask for more.
pub(crate) fn release_what_is_free() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it touches only memory that is free, under the allocator's own locks.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// For a batch, whose threads would stall each other by mapping and unmapping buffers for every file.
/// Call it before any thread starts.
pub(crate) fn keep_small_buffers() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    for (setting, bytes) in
        [(libc::M_MMAP_THRESHOLD, 1 << 20), (libc::M_TRIM_THRESHOLD, 8 << 20), (libc::M_TOP_PAD, 2 << 20)]
    {
        // SAFETY: no other thread runs yet, and any value of these settings is sound.
        unsafe { libc::mallopt(setting, bytes) };
    }
}

/// For a poster, whose threads would each keep their largest buffers.
pub(crate) fn return_large_buffers() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: any value is sound, and `free` itself changes this setting while other threads run.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
    }
}
