//! A filter in Rust, with no crates: only pods that may be interrupted go to spot nodes.
//!
//!     rustc --edition 2021 --crate-type cdylib -O -C panic=abort spot.rs
//!
//! That makes libspot.so, which profile.json expects beside it. No panic may unwind into the host.

mod abi;

use std::ffi::CStr;
use std::mem::size_of;
use std::os::raw::{c_char, c_void};

struct Spot {
    /// The host owns it, keeps it current, and keeps it for longer than this instance.
    capacity_type: *const abi::Label,
}

impl Spot {
    unsafe fn is_spot(&self, node: usize) -> bool {
        let label = &*self.capacity_type;
        let value = *label.values.add(*label.domains.add(node) as usize);
        value.as_ref().and_then(abi::Value::text) == Some(b"spot")
    }
}

fn interruptible(pod: &abi::Value) -> Option<&[u8]> {
    pod.get("metadata")?.get("annotations")?.get("example.com/interruptible")?.text()
}

/// The plugin compiles no shapes, so it is given the pod's declared fields.
unsafe extern "C" fn filter(this: *mut c_void, pod: &abi::Value, nodes: &mut abi::Nodes) -> i32 {
    let spot = &*this.cast::<Spot>();
    if interruptible(pod) != Some(b"true") {
        nodes.retain(|node| !spot.is_spot(node));
    }
    abi::OK
}

unsafe extern "C" fn explain(_: *mut c_void, _: &abi::Value, failed: &mut abi::Nodes, reasons: &abi::Reasons) -> i32 {
    let eviction_may_help = 0;
    (reasons.add)(reasons.context, "node(s) could be interrupted".into(), failed, eviction_may_help);
    abi::OK
}

unsafe extern "C" fn create(host: &abi::Host, this: *mut *mut c_void) -> i32 {
    (host.declare_pod_field)(host, "metadata.annotations[example.com/interruptible]".into());
    let capacity_type = (host.label)(host, (host.string)(host, "example.com/capacity-type".into()));
    this.write(Box::into_raw(Box::new(Spot { capacity_type })).cast());
    abi::OK
}

unsafe extern "C" fn destroy(this: *mut c_void) {
    drop(Box::from_raw(this.cast::<Spot>()));
}

unsafe extern "C" fn extension(_: *mut c_void, id: *const c_char) -> *const c_void {
    static FILTER: abi::Filter = abi::Filter {
        size: size_of::<abi::Filter>() as u32,
        depends: abi::DEPENDS_ON_NODE,
        sleeps_through: 0,
        filter,
        explain,
    };
    if CStr::from_ptr(id).to_bytes() == abi::FILTER {
        (&FILTER as *const abi::Filter).cast()
    } else {
        std::ptr::null()
    }
}

static PLUGIN: abi::Plugin = abi::Plugin {
    size: size_of::<abi::Plugin>() as u32,
    flags: 0,
    name: b"Spot\0".as_ptr(),
    version: b"1.0\0".as_ptr(),
    description: b"Keeps pods that may not be interrupted off spot nodes.\0".as_ptr(),
    create,
    destroy,
    extension,
};

#[no_mangle]
#[allow(non_upper_case_globals)]
pub static hoist_entry: abi::Library =
    abi::Library { abi_major: abi::MAJOR, abi_minor: abi::MINOR, plugin_count: 1, plugins: &[&PLUGIN] };
