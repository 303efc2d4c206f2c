//! The cache of values by key.

use bytes::Bytes;

use crate::tests::place::Place;
use crate::{KeyedCache, Store};

fn open(store: &Store) -> KeyedCache {
    store.cache("vectors").unwrap().keyed().unwrap()
}

fn fill(store: &Store, values: &[(&str, &'static str)]) {
    let mut cache = open(store);
    values.iter().for_each(|(key, value)| cache.put(key, *value).unwrap());
    cache.flush().unwrap();
}

pub fn a_cached_value_comes_back_sound_or_not_at_all(place: &Place) {
    let store = place.store();
    fill(&store, &[("a", "first"), ("b", ""), ("c", "third")]);
    let found = open(&store).get(&["c", "z", "b", "a"]).unwrap();
    assert_eq!(found, [Some("third".into()), None, Some(Bytes::new()), Some("first".into())]);

    for entry in store.backend().list("cache").unwrap() {
        let bytes = store.backend().get(&entry.path).unwrap().unwrap();
        store.put(&entry.path, bytes.slice(..bytes.len() - 1)).unwrap();
    }
    assert_eq!(open(&store).get(&["a", "c"]).unwrap(), [None, None]);
    fill(&store, &[("c", "third")]);
    assert_eq!(open(&store).get(&["c"]).unwrap(), [Some("third".into())]);
}

pub fn trimming_the_cache_spares_all_else(place: &Place) {
    let store = place.store();
    fill(&store, &[("a", "one"), ("b", "two")]);
    store.people().add("kept.json", "{}").unwrap();
    let (reader, all) = (open(&store), store.cache_beyond(0).unwrap());
    assert_eq!((all.items.len(), store.cache_beyond(all.bytes()).unwrap().items.len()), (2, 0));
    assert_eq!(store.cache_beyond(all.bytes() - 1).unwrap().items.len(), 1);
    store.trim_cache(&all).unwrap();
    assert_eq!(reader.get(&["a", "b"]).unwrap(), [None, None]);
    assert!(store.people().has("kept.json").unwrap());
}
