//! Flattens nested arrays, from Rust or JSON, and checks that they are rectangular.

use super::Factor;
use super::column::{Cells, Column, LARGEST_WHOLE};

/// One element, before a model says what type it wants.
pub(super) enum Value {
    Missing,
    Number(f64),
    Text(Box<str>),
}

/// A value, or arrays of values nested to any depth, that can stand for the type `Like`.
///
/// `Vec<f64>`, `[f64; 3]` and `&[f64]` are all `Data<Vec<f64>>`, so a model that takes
/// `&[impl Data<Vec<f64>>]` takes any slice of rows.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be used as data of the form `{Like}`",
    note = "any `Vec`, array or slice will do, but the element type and the depth must match"
)]
pub trait Data<Like> {
    #[doc(hidden)]
    fn flatten(&self, into: &mut Flattened);
}

/// The elements met so far.
#[derive(Default)]
pub struct Flattened {
    shape: Vec<usize>,
    values: Vec<Value>,
    /// The position being visited.
    path: Vec<usize>,
    /// The first position that broke the shape, and how.
    fault: Option<(Vec<usize>, String)>,
    /// A factor is kept whole, for the sake of its groups without rows.
    factor: Option<Factor>,
}

impl Flattened {
    pub(super) fn value(&mut self, value: Value) {
        if self.path.len() < self.shape.len() {
            self.refuse("is a single value, but earlier entries are arrays".to_owned());
        }
        self.values.push(value);
    }

    /// Large numbers stay text, so that errors and labels show every digit.
    pub(super) fn whole(&mut self, value: i128) {
        self.value(if (value as f64).abs() <= LARGEST_WHOLE {
            Value::Number(value as f64)
        } else {
            Value::Text(value.to_string().into())
        });
    }

    pub(super) fn array<T>(&mut self, items: &[T], visit: impl Fn(&T, &mut Self)) {
        match self.shape.get(self.path.len()) {
            None if self.values.is_empty() => self.shape.push(items.len()),
            None => self.refuse("is an array, but earlier entries are single values".to_owned()),
            Some(&length) if length != items.len() => {
                self.refuse(format!("has length {}, but earlier rows have {length}", items.len()));
            }
            Some(_) => {}
        }
        for (index, item) in items.iter().enumerate() {
            self.path.push(index);
            visit(item, self);
            self.path.pop();
        }
    }

    pub(super) fn refuse(&mut self, cause: String) {
        self.fault.get_or_insert_with(|| (self.path.clone(), cause));
    }

    pub(super) fn into_column(self, name: &str, file: Option<&str>) -> Column {
        let (shape, cells) = match (self.fault, self.factor) {
            (Some((path, cause)), _) => (self.shape, Cells::Unusable(path, cause)),
            (None, Some(factor)) => (vec![factor.len()], Cells::Factor(factor)),
            (None, None) => (self.shape, Cells::Values(self.values)),
        };
        Column { name: name.to_owned(), file: file.map(str::to_owned), shape, cells }
    }
}

pub(super) fn column_of<Like>(name: &str, data: impl Data<Like>) -> Column {
    let mut flattened = Flattened::default();
    data.flatten(&mut flattened);
    flattened.into_column(name, None)
}

macro_rules! elements {
    ($($own:ty as $like:ty: |$value:ident, $into:ident| $flatten:expr;)*) => {$(
        impl Data<$like> for $own {
            fn flatten(&self, $into: &mut Flattened) {
                let $value = self;
                $flatten
            }
        }
    )*};
}

elements! {
    f64 as f64: |value, into| into.value(Value::Number(*value));
    bool as bool: |value, into| into.whole((*value).into());
    i32 as i32: |value, into| into.whole((*value).into());
    i64 as i64: |value, into| into.whole((*value).into());
    u64 as u64: |value, into| into.whole((*value).into());
    usize as usize: |value, into| into.whole(*value as i128);
    str as String: |value, into| into.value(Value::Text(value.into()));
    String as String: |value, into| value.as_str().flatten(into);
    Factor as Factor: |value, into| if into.path.is_empty() {
        into.factor = Some(value.clone());
    } else {
        into.refuse("is a `Factor`, which cannot be part of an array".to_owned());
    };
}

impl<Like, T: Data<Like>> Data<Option<Like>> for Option<T> {
    fn flatten(&self, into: &mut Flattened) {
        match self {
            Some(value) => value.flatten(into),
            None => into.value(Value::Missing),
        }
    }
}

impl<Like, T: Data<Like> + ?Sized> Data<Like> for &T {
    fn flatten(&self, into: &mut Flattened) {
        T::flatten(self, into);
    }
}

impl<Like, T: Data<Like>> Data<Vec<Like>> for [T] {
    fn flatten(&self, into: &mut Flattened) {
        into.array(self, T::flatten);
    }
}

impl<Like, T: Data<Like>> Data<Vec<Like>> for Vec<T> {
    fn flatten(&self, into: &mut Flattened) {
        into.array(self, T::flatten);
    }
}

impl<Like, T: Data<Like>, const N: usize> Data<Vec<Like>> for [T; N] {
    fn flatten(&self, into: &mut Flattened) {
        into.array(self, T::flatten);
    }
}
