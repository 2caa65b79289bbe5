"""From labels to models: consensus, features, PLS+SVM, audits and what to ask next."""
