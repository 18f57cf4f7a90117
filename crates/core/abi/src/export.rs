//! The boundary between a host and a scanner.
//!
//! A panic that reached an `extern "C"` function would end the host, so every way into a scanner
//! catches it on the scanner's own side.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::panic::{self, AssertUnwindSafe};

pub use abi_stable::library::LibHeader;
use abi_stable::library::{CheckTypeLayout, RootModule, RootModuleResult};
use abi_stable::prefix_type::PrefixTypeTrait;
use abi_stable::sabi_trait::TD_Opaque;
use abi_stable::sabi_types::VersionStrings;
use abi_stable::std_types::{RBox, ROption, RResult, RStr, RString};
use abi_stable::{StableAbi, declare_root_module_statics, package_version_strings};

use crate::scanner::Scanner_TO;
use crate::{
    Code, Configure, Descriptor, Diagnostic, Host, Options, Report, Rule, Scanner, Source,
};

/// Makes a library the plugin for one scanner. Its `crate-type` must be `["cdylib"]`.
#[macro_export]
macro_rules! export_scanner {
    ($scanner:ty) => {
        // abi_stable's own attribute would make every plugin depend on that crate by name.
        #[unsafe(export_name = "_1as_0lib_1header_0root_bmodule_bloader")]
        static SKILLMAP_PLUGIN: $crate::export::LibHeader = $crate::export::header::<$scanner>();
    };
}

/// A scanner of any type, from any library.
pub type ScannerBox = Scanner_TO<'static, RBox<()>>;

/// Reported in place of whatever a scanner had found when it panicked.
pub static PANICKED: Rule =
    Rule::error("scanner-panic", Code::PLUGIN_FAILED).incomplete().explained(
        "A scanner panicked, so its skills may be missing and nothing is written. Report the file \
     to the scanner's author, and exclude it until there is a fix.",
        "[scanners.runbooks]\nlibrary = \"tools/runbooks\"",
        "[scanners.runbooks]\nlibrary = \"tools/runbooks\"\nexclude = [\"runbooks/odd.md\"]",
    );

/// Why a scanner was not built.
#[repr(u8)]
#[derive(Debug, StableAbi)]
pub enum Failure {
    /// It refused its options.
    Options(RString),
    /// It panicked.
    Panic(RString),
}

/// All that a host needs of a scanner, bundled or loaded.
#[repr(C)]
#[derive(Clone, Copy, Debug, StableAbi)]
pub struct Factory {
    /// Gives the descriptor, or a panic's message.
    pub describe: extern "C" fn() -> RResult<Descriptor, RString>,
    /// Builds a scanner from a JSON object of options.
    pub build: extern "C" fn(RStr<'_>) -> RResult<ScannerBox, Failure>,
    /// Drops a scanner from `build`, and gives a panic's message.
    pub destroy: extern "C" fn(ScannerBox) -> ROption<RString>,
}

impl Factory {
    /// The factory for a scanner that is linked in.
    pub const fn of<S: Configure>() -> Self {
        Self { describe: describe::<S>, build: build::<S>, destroy }
    }
}

/// The root module of a plugin.
#[repr(C)]
#[derive(StableAbi)]
#[sabi(kind(Prefix(prefix_ref = PluginRef)))]
pub struct Plugin {
    /// Its scanner.
    #[sabi(last_prefix_field)]
    pub factory: Factory,
}

impl RootModule for PluginRef {
    declare_root_module_statics! {PluginRef}
    const BASE_NAME: &'static str = "skillmap_plugin";
    const NAME: &'static str = "skillmap_plugin";
    const VERSION_STRINGS: VersionStrings = package_version_strings!();
}

/// What [`export_scanner!`] exports.
pub const fn header<S: Configure>() -> LibHeader {
    // SAFETY: `load` returns the root module that the type parameter names.
    unsafe { LibHeader::from_constructor::<PluginRef>(load::<S>, CheckTypeLayout::Yes) }
}

extern "C" fn load<S: Configure>() -> RootModuleResult {
    // A library has its own copy of std, so this leaves the host's hook alone.
    panic::set_hook(Box::new(|panic| {
        PANIC_LOCATION.set(panic.location().map(ToString::to_string))
    }));
    let plugin = Plugin { factory: Factory::of::<S>() }.leak_into_prefix();
    // SAFETY: the host casts the pointer back to `PluginRef`, after checking that layout.
    RResult::ROk(unsafe { plugin.0.cast() })
}

thread_local! {
    static PANIC_LOCATION: Cell<Option<String>> = const { Cell::new(None) };
    static DROP_PANIC: Cell<Option<RString>> = const { Cell::new(None) };
}

fn catch<T>(work: impl FnOnce() -> T) -> Result<T, RString> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        // Dropping an arbitrary payload could panic again.
        let payload = ManuallyDrop::new(payload);
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
        match PANIC_LOCATION.take() {
            Some(place) => format!("{text} ({place})").into(),
            None => text.into(),
        }
    })
}

extern "C" fn describe<S: Configure>() -> RResult<Descriptor, RString> {
    catch(S::describe).into()
}

extern "C" fn build<S: Configure>(options: RStr<'_>) -> RResult<ScannerBox, Failure> {
    let configure = || {
        let options = serde_json::from_str(&options).map_err(|error| error.to_string())?;
        S::configure(&Options(options))
    };
    match catch(configure) {
        Ok(Ok(scanner)) => Ok(ScannerBox::from_value(Guarded(Some(scanner)), TD_Opaque)),
        Ok(Err(message)) => Err(Failure::Options(message.into())),
        Err(message) => Err(Failure::Panic(message)),
    }
    .into()
}

extern "C" fn destroy(scanner: ScannerBox) -> ROption<RString> {
    drop(scanner);
    DROP_PANIC.take().into()
}

struct Guarded<S>(Option<S>);

impl<S: Scanner> Scanner for Guarded<S> {
    fn scan(&self, file: &Source<'_>, host: &Host<'_>, report: &mut Report) {
        let Some(scanner) = &self.0 else { return };
        if let Err(message) = catch(|| scanner.scan(file, host, report)) {
            *report = Report::default();
            report.push(Diagnostic::new(&PANICKED, format!("panicked: {message}")));
        }
    }
}

impl<S> Drop for Guarded<S> {
    fn drop(&mut self) {
        // The vtable's destructor returns nothing, so `destroy` collects the message from here.
        DROP_PANIC.set(catch(|| drop(self.0.take())).err());
    }
}
