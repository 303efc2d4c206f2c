use std::net::IpAddr;

use aspectnews_annotate::Address;

// Where a web app listens.
#[derive(clap::Args)]
pub struct Serving {
    /// 0 takes any that is free
    #[arg(long, value_name = "N", default_value_t = Address::default().port, help_heading = "Serving")]
    port: u16,
    /// The address to listen on
    #[arg(long, value_name = "IP", default_value_t = Address::default().host, help_heading = "Serving")]
    host: IpAddr,
    /// Where people reach the server, if by a name or through a proxy
    #[arg(long, help_heading = "Serving")]
    url: Option<String>,
}

impl Serving {
    pub fn address(&self) -> Address {
        let mut address = Address::default();
        (address.host, address.port, address.url) = (self.host, self.port, self.url.clone());
        address
    }
}
