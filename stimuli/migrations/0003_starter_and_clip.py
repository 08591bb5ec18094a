from django.db import migrations, models

import core.fields


class Migration(migrations.Migration):
    dependencies = [("stimuli", "0002_bank_edited_at")]

    operations = [
        migrations.AddField(
            model_name="bank",
            name="starter",
            field=models.CharField(db_default="", default="", editable=False, max_length=100),
        ),
        migrations.AddField(
            model_name="bankitem",
            name="clip",
            field=core.fields.JSONTextField(
                blank=True, db_default=models.Value("{}", models.TextField()), default=dict
            ),
        ),
        migrations.AddField(
            model_name="bankitem",
            name="read_as",
            field=core.fields.JSONTextField(
                blank=True, db_default=models.Value("{}", models.TextField()), default=dict
            ),
        ),
    ]
