export const PASSWORDS = ['reset my password', 'I forgot my password', 'how do I change my password'];
export const FLIGHTS = ['book a flight to Oslo', 'I need to book a flight', 'find me a cheap flight'];
export const LONE = 'write a sonnet about badgers';
