//! Compiles and runs the examples in the README and under `docs/`.

macro_rules! pages {
    ($($page:ident)*) => {
        $(#[doc = include_str!(concat!("../docs/", stringify!($page), ".md"))] mod $page {})*

        #[test]
        fn every_page_is_listed() {
            for entry in std::fs::read_dir("docs").unwrap() {
                let name = entry.unwrap().file_name().into_string().unwrap();
                let Some(page) = name.strip_suffix(".md") else { continue };
                assert!([$(stringify!($page)),*].contains(&page), "add `{page}` to src/manual.rs");
            }
        }
    };
}

pages!(approximations autodiff checking data distributions errors explorer files language performance plots results samplers workflow);

#[doc = include_str!("../README.md")]
mod readme {}
