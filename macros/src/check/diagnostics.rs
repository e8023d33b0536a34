//! Collects errors and warnings, and turns them into tokens that rustc reports.

use crate::syntax::Source;
use proc_macro2::{Ident, TokenStream};
use quote::quote_spanned;
use std::cell::RefCell;

/// Proof that the user has been told what is wrong.
#[derive(Clone, Copy, Debug)]
pub struct Reported(());

pub type Outcome<T> = Result<T, Reported>;

struct Diagnostic {
    source: Source,
    message: String,
    /// For a warning, its kind.
    warning: Option<&'static str>,
}

#[derive(Default)]
pub struct Diagnostics(RefCell<Vec<Diagnostic>>);

impl Diagnostics {
    /// A function or a closure is lowered at every use, but a mistake in it is one mistake.
    fn add(&self, new: Diagnostic) {
        let place = |source: &Source| (source.first().start(), source.last().end());
        let mut all = self.0.borrow_mut();
        if !all
            .iter()
            .any(|old| place(&old.source) == place(&new.source) && old.warning == new.warning)
        {
            all.push(new);
        }
    }

    pub fn error(&self, source: impl Into<Source>, message: impl Into<String>) -> Reported {
        self.add(Diagnostic { source: source.into(), message: message.into(), warning: None });
        Reported(())
    }

    pub fn warn(&self, source: impl Into<Source>, kind: &'static str, message: String) {
        self.add(Diagnostic { source: source.into(), message, warning: Some(kind) });
    }

    /// Fails if any error has been reported.
    pub fn status(&self) -> Outcome<()> {
        if self.0.borrow().iter().any(|found| found.warning.is_none()) {
            Err(Reported(()))
        } else {
            Ok(())
        }
    }

    pub fn count(&self) -> usize {
        self.0.borrow().len()
    }

    /// Takes back all that was reported since `count` was this. Their `Reported` must be dropped.
    pub fn retract_to(&self, count: usize) {
        self.0.borrow_mut().truncate(count);
    }

    pub fn absorb(&self, other: Self) {
        other.0.into_inner().into_iter().for_each(|found| self.add(found));
    }

    #[cfg(test)]
    pub fn messages(&self) -> Vec<String> {
        self.0.borrow().iter().map(|found| found.message.clone()).collect()
    }

    /// The errors in the order of the text; if there are none, the warnings.
    pub fn into_tokens(self) -> TokenStream {
        let failed = self.status().is_err();
        let mut all = self.0.into_inner();
        all.retain(|found| found.warning.is_none() == failed);
        all.sort_by_key(|found| found.source.first().start());
        let tokens = |Diagnostic { source, message, warning }| match warning {
            None => {
                // rustc underlines from the first token of the call to the last.
                let arguments = quote_spanned!(source.last()=> { #message });
                quote_spanned!(source.first()=> ::core::compile_error! #arguments)
            }
            // A stable macro can raise no warning of its own, but it can use something deprecated.
            Some(kind) => {
                let name = Ident::new(kind, source.first());
                quote_spanned! {source.first()=>
                    const _: () = {
                        #[deprecated(note = #message)]
                        #[allow(non_upper_case_globals)]
                        const #name: () = ();
                        #name
                    };
                }
            }
        };
        all.into_iter().map(tokens).collect()
    }
}
