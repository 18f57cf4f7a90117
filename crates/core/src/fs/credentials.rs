//! Recognises files that hold credentials, by their names and by what they hold.

use memchr::memmem;
use skillmap_abi::{decode, path};

const FOLDERS: &[&str] = &[
    ".aws",
    ".azure",
    ".config/gcloud",
    ".config/gh",
    ".docker",
    ".gcloud",
    ".gnupg",
    ".kube",
    ".m2",
    ".password-store",
    ".secrets",
    ".ssh",
];

const FILES: &[&str] = &[
    ".boto",
    ".dev.vars",
    ".dockercfg",
    ".git-credentials",
    ".history",
    ".htpasswd",
    ".my.cnf",
    ".netrc",
    ".npmrc",
    ".pgpass",
    ".pypirc",
    ".s3cfg",
    ".secrets",
    ".vault-token",
    ".yarnrc.yml",
    "_netrc",
    "application_default_credentials.json",
    "auth.json",
    "kubeconfig",
    "token.json",
    "token.pickle",
];

const ENDINGS: &[&str] = &[
    ".env",
    ".jks",
    ".kdbx",
    ".key",
    ".keystore",
    ".keytab",
    ".kubeconfig",
    ".p12",
    ".p8",
    ".pfx",
    ".ppk",
    ".tfstate",
    ".tfvars",
    ".tfvars.json",
];
const BACKUP_ENDINGS: &[&str] = &[".backup", ".bak", ".old", ".orig", ".save"];

/// `credentials.json` holds credentials, while `credentials.md` and `secrets.ts` are about them.
const DATA_STEMS: &[&str] = &["credentials", "secrets"];
const DATA_EXTENSIONS: &[&str] = &["", "json", "yaml", "yml", "toml", "ini", "csv", "txt"];
const JSON_PREFIXES: &[&str] = &["client_secret", "service-account", "service_account"];
const SSH_KEYS: &[&str] = &["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"];
/// These words mark a file that shows which settings exist, as in `.env.example`.
const SAMPLE_WORDS: &[&str] = &["example", "sample", "template", "tmpl", "tpl", "dist"];

/// The shortest line of a real key. Documentation cuts its examples shorter.
const KEY_LINE_BYTES: usize = 60;
/// How far below its first line a key may start, after headers such as `Proc-Type`.
const KEY_HEADER_BYTES: usize = 400;

/// Whether the last part of `path` has the name of a credential file or folder.
pub(crate) fn has_credential_name(path: &str, is_folder: bool) -> bool {
    let path = path.to_ascii_lowercase();
    let name = path::file_name(&path);
    if is_folder {
        return name.starts_with(".env")
            || FOLDERS.iter().any(|folder| path::above(&path, folder).is_some());
    }
    if is_sample(name) {
        return false;
    }
    let name = BACKUP_ENDINGS.iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name);
    let visible = name.trim_start_matches('.');
    let (stem, extension) = visible.split_once('.').unwrap_or((visible, ""));
    // As in `secrets.prod.json`.
    let (stage, format) = extension.rsplit_once('.').unwrap_or(("", extension));
    let is_data =
        DATA_EXTENSIONS.contains(&format) && stage != "schema" && !SAMPLE_WORDS.contains(&stage);
    name.starts_with(".env")
        || (name.starts_with('.') && name.ends_with("_history"))
        || FILES.contains(&name)
        || ENDINGS.iter().any(|ending| name.ends_with(ending))
        || (DATA_STEMS.contains(&stem) && is_data)
        || (extension.ends_with("json")
            && JSON_PREFIXES.iter().any(|start| stem.starts_with(start)))
        || (!name.ends_with(".pub") && SSH_KEYS.iter().any(|key| name.starts_with(key)))
}

fn is_sample(name: &str) -> bool {
    let name = name.strip_suffix(".env").or(name.strip_suffix(".json")).unwrap_or(name);
    name.rsplit(['.', '-', '_']).next().is_some_and(|word| SAMPLE_WORDS.contains(&word))
}

/// Whether the file called `name`, which starts with `bytes`, holds a private key.
pub(crate) fn holds_private_key(name: &str, bytes: &[u8]) -> bool {
    let text = decode(bytes);
    let bytes = text.as_deref().map_or(bytes, str::as_bytes);
    let holds = |marker: &str| memmem::find(bytes, marker.as_bytes()).is_some();
    let is_public = || holds("BEGIN CERTIFICATE") || holds("PUBLIC KEY-----");
    has_key_after(bytes, "PRIVATE KEY-----")
        || has_key_after(bytes, "PRIVATE KEY BLOCK-----")
        || has_key_after(bytes, "Private-Lines: ")
        || memmem::find_iter(bytes, "AGE-SECRET-KEY-1").any(|at| is_age_key(&bytes[at..]))
        || has_key_after(bytes, "client-key-data: ")
        || (holds("\"kty\"") && is_private_jwk(bytes))
        || is_der_key(bytes)
        || (name.to_ascii_lowercase().ends_with(".pem") && !is_public())
}

/// Whether a full line of base64 follows `marker`, as in a PEM, PGP or PuTTY key or a kubeconfig.
fn has_key_after(bytes: &[u8], marker: &str) -> bool {
    let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/".contains(byte);
    memmem::find_iter(bytes, marker).any(|start| {
        let after = &bytes[start + marker.len()..];
        let after = &after[..after.len().min(KEY_HEADER_BYTES)];
        // The next dashes end this block.
        let block = &after[..memmem::find(after, b"-----").unwrap_or(after.len())];
        block.split(|byte| !is_base64(byte)).any(|run| run.len() >= KEY_LINE_BYTES)
    })
}

fn is_age_key(bytes: &[u8]) -> bool {
    bytes.get(16..74).is_some_and(|key| key.iter().all(u8::is_ascii_alphanumeric))
}

/// A JSON Web Key is private if it has a `d`, which takes at least 43 characters.
fn is_private_jwk(bytes: &[u8]) -> bool {
    memmem::find_iter(bytes, "\"d\"").any(|at| {
        let value = bytes[at + 3..].iter().skip_while(|byte| b": \"".contains(byte));
        value
            .take_while(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte))
            .nth(42)
            .is_some()
    })
}

/// A binary key is an ASN.1 sequence that opens with a version, or with the PKCS #5 or #12 scheme
/// that encrypts it. A certificate opens with neither.
fn is_der_key(bytes: &[u8]) -> bool {
    let Some(contents) = sequence_contents(bytes) else { return false };
    let has_version = matches!(contents, [0x02, 0x01, 0 | 1 | 3, 0x02 | 0x04 | 0x30, ..]);
    let is_encrypted = matches!(
        sequence_contents(contents),
        Some([0x06, _, 0x2A, 0x86, 0x48, 0x86, 0xF7, 0x0D, 0x01, 5 | 12, ..])
    );
    has_version || is_encrypted
}

fn sequence_contents(bytes: &[u8]) -> Option<&[u8]> {
    match bytes {
        [0x30, 0x82, _, _, rest @ ..] | [0x30, 0x81, _, rest @ ..] | [0x30, _, rest @ ..] => {
            Some(rest)
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_tells_a_credential_from_a_sample_or_a_page_about_one() {
        for name in [
            ".ENV",
            ".env.local",
            "prod.env",
            "a/id_rsa.bak",
            ".credentials.json",
            ".npmrc.bak",
            ".bash_history",
            "secrets.prod.json",
        ] {
            assert!(has_credential_name(name, false), "{name}");
        }
        for name in [
            ".env.example",
            "sample.env",
            "id_rsa.pub",
            "credentials.md",
            "secrets.ts",
            "secrets.example.yaml",
        ] {
            assert!(!has_credential_name(name, false), "{name}");
        }
        assert!(has_credential_name("home/.config/gh", true));
        assert!(!has_credential_name("references/credentials", true));
    }

    #[test]
    fn a_whole_key_counts_and_a_shortened_example_does_not() {
        let block =
            |body: &str| format!("-----BEGIN PRIVATE KEY-----\n{body}\n-----END PRIVATE KEY-----");
        let key = block(&"Ab3+".repeat(16));
        assert!(holds_private_key("notes.txt", format!("# Staging\n{key}").as_bytes()));
        assert!(holds_private_key("a.json", serde_json::json!([key]).to_string().as_bytes()));
        assert!(holds_private_key("blob", &[0x30, 0x2E, 0x02, 0x01, 0x00, 0x30, 0x05]));
        let jwk = serde_json::json!({ "kty": "EC", "d": "A".repeat(43) }).to_string();
        assert!(holds_private_key("signing", jwk.as_bytes()));
        assert!(holds_private_key(
            "enc",
            b"\x30\x81\xEC\x30\x57\x06\x09\x2A\x86\x48\x86\xF7\x0D\x01\x05"
        ));
        assert!(!holds_private_key("guide.md", block("MIIEvQ...").as_bytes()));
        assert!(!holds_private_key("ca.pem", b"-----BEGIN CERTIFICATE-----"));
    }
}
