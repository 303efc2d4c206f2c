use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A count, or `"all"`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limit(pub Option<usize>);

impl Limit {
    pub fn or_max(self) -> usize {
        self.0.unwrap_or(usize::MAX)
    }
}

impl Serialize for Limit {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Some(count) => count.serialize(serializer),
            None => serializer.serialize_str("all"),
        }
    }
}

impl<'de> Deserialize<'de> for Limit {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = serde_json::Value::deserialize(deserializer)?;
        match value.as_u64() {
            Some(count) => Ok(Self(Some(count as usize))),
            None if value == "all" => Ok(Self(None)),
            None => Err(serde::de::Error::custom(format!(
                "{value} is neither a whole number nor \"all\""
            ))),
        }
    }
}
