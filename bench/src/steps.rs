//! Splits a drawing's calls into those that threads can share and those that they cannot.

use std::ops::Range;

use crate::Args;
use crate::drawing::{Call, Drawing};
use crate::rare::Rare;

/// A group with more than this part of all calls is opened, so that threads share what it holds.
const LARGEST_SHARE: usize = 32;

pub(crate) enum Step {
    /// Opens or closes a large group.
    Alone(usize),
    /// Neighbouring draws and whole groups.
    Shared(Vec<Range<usize>>),
}

/// `None` where one thread makes all calls.
pub(crate) fn steps(drawing: &Drawing, args: &Args) -> Option<Vec<Step>> {
    if args.plain_calls || drawing.tree.is_some() {
        return None;
    }
    if !drawing.shuffled.is_empty() {
        return Some(vec![Step::Shared(drawing.shuffled.clone())]);
    }
    let (mut ends, mut open): (Vec<usize>, Vec<usize>) = ((1..=drawing.calls.len()).collect(), Vec::new());
    let is_pop = |call: &Call| -> bool { matches!(call, Call::PopClip | Call::PopLayer) };
    for (index, call) in drawing.calls.iter().enumerate() {
        let is_rare_push: bool = matches!(call, Call::Rare(rare) if matches!(**rare, Rare::PushRectClip(_)));
        if is_rare_push || matches!(call, Call::PushClip { .. } | Call::PushLayer { .. }) {
            open.push(index);
        } else if let Some(push) = open.pop_if(|_| is_pop(call)) {
            ends[push] = index + 1;
        }
    }
    let (mut steps, mut next): (Vec<Step>, usize) = (Vec::new(), 0);
    while let Some(call) = drawing.calls.get(next) {
        let item: Range<usize> = next..ends[next];
        if is_pop(call) || item.len() > 1 + drawing.calls.len() / LARGEST_SHARE {
            steps.push(Step::Alone(next));
            next += 1;
            continue;
        }
        next = item.end;
        match steps.last_mut() {
            Some(Step::Shared(items)) => items.push(item),
            _ => steps.push(Step::Shared(vec![item])),
        }
    }
    Some(steps)
}
