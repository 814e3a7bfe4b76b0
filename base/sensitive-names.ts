export { secretsIn } from './environment-secrets';
