//! Work on several threads. They are started for each call, since a lasting pool would hang in a forked process.

/// `work` of each of `items`, in their order, on at most `threads` threads, this one included.
pub fn map<T: Send, R: Send>(threads: usize, items: &mut [T], work: impl Fn(&mut T) -> R + Sync) -> Vec<R> {
    let each = |share: &mut [T]| share.iter_mut().map(&work).collect::<Vec<_>>();
    let mut shares = items.chunks_mut(items.len().div_ceil(threads.max(1)).max(1));
    let first = shares.next().unwrap_or_default();
    std::thread::scope(|scope| {
        let others: Vec<_> = shares.map(|share| scope.spawn(|| each(share))).collect();
        let mut results = each(first);
        for other in others {
            results.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    })
}
