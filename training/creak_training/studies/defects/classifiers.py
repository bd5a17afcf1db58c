"""The classifiers, with the settings of the paper's Table 5."""

from typing import Any, Literal

import sklearn
import xgboost
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from creak_training.util.disk_cache import Array, Arrays, DiskCache

Classifier = Literal["Logistic Regression", "Random Forest", "XGBoost"]
CLASSIFIERS: tuple[Classifier, ...] = ("Logistic Regression", "Random Forest", "XGBoost")
LINEAR, FOREST, BOOSTED = CLASSIFIERS
SEED = 42


def create_pipeline(classifier: Classifier, labels: Array) -> Any:
    """The pipeline includes preprocessing, which is therefore fitted on training rows only."""
    imputer = SimpleImputer(strategy="median", keep_empty_features=True)
    if classifier == LINEAR:
        linear = LogisticRegression(
            solver="liblinear", max_iter=5000, class_weight="balanced", random_state=SEED
        )
        return make_pipeline(imputer, StandardScaler(), linear)
    if classifier == FOREST:
        forest = RandomForestClassifier(500, class_weight="balanced", random_state=SEED)
        return make_pipeline(imputer, forest)
    boosted = xgboost.XGBClassifier(
        n_estimators=300,
        max_depth=3,
        learning_rate=0.05,
        subsample=0.9,
        colsample_bytree=0.9,
        eval_metric="logloss",
        scale_pos_weight=float((~labels).sum() / labels.sum()),
        random_state=SEED,
        n_jobs=1,  # the splits run in parallel instead
    )
    return make_pipeline(imputer, boosted)


def predict_probabilities(
    classifier: Classifier, cache: DiskCache, inputs: tuple[Array, Array, Array, Array]
) -> Arrays:
    """Fit on the training labels and features, and score the validation and test features."""
    labels, train, validation, test = inputs
    model = create_pipeline(classifier, labels)

    def fit_and_predict() -> Arrays:
        model.fit(train, labels)
        return {
            "validation": model.predict_proba(validation)[:, 1],
            "test": model.predict_proba(test)[:, 1],
        }

    settings = (classifier, model[-1].get_params(), sklearn.__version__, xgboost.__version__)
    return cache.get_or_compute((settings, *inputs), fit_and_predict)
