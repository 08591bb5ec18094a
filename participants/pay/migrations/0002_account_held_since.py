from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("pay", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="account",
            name="held_since",
            field=models.DateTimeField(
                help_text="When a restored backup was made. Nothing is paid while it is set.",
                null=True,
            ),
        ),
    ]
