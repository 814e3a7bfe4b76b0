/** Without these, the clouds' libraries would ask the machine's metadata server for credentials. */
export const NO_METADATA_SERVER = { AWS_EC2_METADATA_DISABLED: 'true', METADATA_SERVER_DETECTION: 'none' };
