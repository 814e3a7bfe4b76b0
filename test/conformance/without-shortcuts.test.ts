import { runCases } from './run-cases';

runCases({ env: { KEDI_DEBUGGER_SHORTCUTS: '0' } });
