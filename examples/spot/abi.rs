//! As much of hoist's C ABI as a filter needs. `hoist/abi.h` has the contracts.
//! Structs that start with `size` only grow at the end, so their later members can be left out.

use std::os::raw::{c_char, c_void};

pub const MAJOR: u32 = 1;
pub const MINOR: u32 = 0;
pub const OK: i32 = 0;
pub const DEPENDS_ON_NODE: u32 = 1;
pub const FILTER: &[u8] = b"hoist.filter/1";
const OBJECT: u32 = 5;

#[repr(C)]
pub struct Text {
    data: *const u8,
    size: usize,
}

impl From<&'static str> for Text {
    fn from(text: &'static str) -> Self {
        Text { data: text.as_ptr(), size: text.len() }
    }
}

#[repr(C)]
pub struct Value {
    kind: u32,
    id: u32,
    count: u32,
    host_data: u32,
    text: *const u8,
    items: *const *const Value,
}

impl Value {
    /// The text of a scalar.
    pub fn text(&self) -> Option<&[u8]> {
        // SAFETY: unless `text` is null, it has `count` bytes.
        (!self.text.is_null()).then(|| unsafe { std::slice::from_raw_parts(self.text, self.count as usize) })
    }

    /// A member of an object.
    pub fn get(&self, key: &str) -> Option<&Value> {
        let count = if self.kind == OBJECT { self.count as usize } else { 0 };
        // SAFETY: an object has `count` keys, each followed by its value, and none is null.
        let item = |index| unsafe { &**self.items.add(index) };
        (0..count).find(|i| item(2 * i).text() == Some(key.as_bytes())).map(|i| item(2 * i + 1))
    }
}

#[repr(C)]
pub struct Nodes {
    words: *mut u64,
    first: u32,
    end: u32,
}

impl Nodes {
    /// Keeps the nodes for which `keep` holds.
    pub fn retain(&mut self, keep: impl Fn(usize) -> bool) {
        for index in self.first as usize..self.end as usize {
            // SAFETY: the words from `first` up to `end` are the plugin's to change.
            let word = unsafe { &mut *self.words.add(index) };
            for bit in 0..64 {
                if *word >> bit & 1 == 1 && !keep(index * 64 + bit) {
                    *word &= !(1 << bit);
                }
            }
        }
    }
}

#[repr(C)]
pub struct Label {
    size: u32,
    domain_end: u32,
    pub domains: *const u32,
    pub values: *const *const Value,
}

#[repr(C)]
pub struct Host {
    size: u32,
    context: *mut c_void,
    cluster: *const c_void,
    extension: *const c_void,
    fail: *const c_void,
    log: *const c_void,
    pub declare_pod_field: unsafe extern "C" fn(*const Host, Text),
    declare_node_field: *const c_void,
    declare_object_field: *const c_void,
    argument: *const c_void,
    pub string: unsafe extern "C" fn(*const Host, Text) -> *const Value,
    resource: *const c_void,
    pub label: unsafe extern "C" fn(*const Host, *const Value) -> *const Label,
}

#[repr(C)]
pub struct Reasons {
    size: u32,
    pub context: *mut c_void,
    pub add: unsafe extern "C" fn(*mut c_void, Text, *const Nodes, u32),
}

#[repr(C)]
pub struct Filter {
    pub size: u32,
    pub depends: u32,
    pub sleeps_through: u32,
    pub filter: unsafe extern "C" fn(*mut c_void, &Value, &mut Nodes) -> i32,
    pub explain: unsafe extern "C" fn(*mut c_void, &Value, &mut Nodes, &Reasons) -> i32,
}

#[repr(C)]
pub struct Plugin {
    pub size: u32,
    pub flags: u32,
    pub name: *const u8,
    pub version: *const u8,
    pub description: *const u8,
    pub create: unsafe extern "C" fn(&Host, *mut *mut c_void) -> i32,
    pub destroy: unsafe extern "C" fn(*mut c_void),
    pub extension: unsafe extern "C" fn(*mut c_void, *const c_char) -> *const c_void,
}

// SAFETY: its pointers are to string literals.
unsafe impl Sync for Plugin {}

#[repr(C)]
pub struct Library {
    pub abi_major: u32,
    pub abi_minor: u32,
    pub plugin_count: u32,
    pub plugins: &'static [&'static Plugin; 1],
}
