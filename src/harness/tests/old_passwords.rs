use sha2::{Digest, Sha256};

use super::*;
use crate::password;
use crate::records::{Answer, Query};

impl Harness {
    fn ask(&self, query: Query) -> Answer {
        lock(&self.pretend.driver).store.answer(query)
    }

    fn anns_hash(&self) -> String {
        match self.ask(Query::Account { name: "annbot".into() }) {
            Answer::Account(Some(account)) => account.password_hash,
            other => panic!("{other:?}"),
        }
    }
}

#[test]
fn an_imported_hash_is_replaced_at_the_first_right_password_however_short() -> Result<()> {
    let eoserv =
        password::of_eoserv(b"salt", "annbot", &hex::encode(Sha256::digest("saltannbotold")));
    // On the harness, what would be Argon2 is the secret itself.
    let reoserv = format!("$reoserv${}$annold", hex::encode("$ann"));
    for hash in [eoserv.unwrap(), reoserv] {
        let harness = TestWorld::new().harness();
        harness.run(async |game| {
            drop(game.join("ann").await?);
            harness.ask(Query::SetPassword { account: 1, hash: hash.clone() });
            let mut bot = game.connect().await?;
            assert_fails(bot.log_in("annbot", "simulated").await, "WrongUserPassword");
            assert_eq!(harness.anns_hash(), hash);
            for _ in 0..2 {
                bot.wait(SECOND).await?;
                assert_eq!(game.connect().await?.log_in("AnnBot", "old").await?, ["ann"]);
                assert_eq!(harness.anns_hash(), "old");
            }
            Result::Ok(())
        })?;
    }
    Ok(())
}
